package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/server"
)

type serveFlags struct {
	address, data, folder, public, metrics string
	logFormat, logLevel                    string
	linkDays, labDays                      uint16
	limits                                 map[string]*int
}

func newServe() *cobra.Command {
	f := serveFlags{limits: map[string]*int{}}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the playground to browsers",
		Example: `  kubestep serve                        # for this computer alone
  kubestep serve --addr 0.0.0.0:8080    # for a room; prints the addresses to hand out
  kubestep serve --scenarios lessons    # with a folder of your own lessons`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.serve(command) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.address, "addr", "127.0.0.1:8080", "address to listen on; 0.0.0.0:8080 serves a room")
	flags.StringVar(&f.data, "data", userDataDir(), "folder for labs and links")
	flags.StringVar(&f.folder, "scenarios", "", "folder of scenario files to offer beside the built-in ones")
	flags.StringVar(&f.public, "public-url", "", "address at which a reverse proxy offers the server, such as https://learn.example.org")
	flags.Uint16Var(&f.linkDays, "link-days", 0, "days after which a short link expires; 0 keeps links for ever")
	flags.Uint16Var(&f.labDays, "lab-days", 400, "days after which an unused lab or class is deleted; 0 keeps them for ever")
	flags.StringVar(&f.metrics, "metrics-addr", "", "address to serve Prometheus metrics on, such as 127.0.0.1:9090")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, which logs each request, info, warn or error")
	for _, limit := range server.Limits() {
		f.limits[limit.Name] = flags.Int("max-"+limit.Name, limit.Usual, "most "+limit.Counts)
	}
	return command
}

func (f serveFlags) serve(command *cobra.Command) (err error) {
	const day = 24 * time.Hour
	options := server.Options{
		DataDir: f.data, PublicURL: f.public, Limits: map[string]int{},
		LinkLifetime: time.Duration(f.linkDays) * day, LabLifetime: time.Duration(f.labDays) * day,
	}
	for name, most := range f.limits {
		options.Limits[name] = *most
	}
	if err := startLog(command.ErrOrStderr(), f.logFormat, f.logLevel); err != nil {
		return err
	}
	if options.Scenarios, err = loadFolder(f.folder); err != nil {
		return err
	}
	listener, err := listen(f.address, "addr")
	if err != nil {
		return err
	}
	if f.metrics != "" {
		if options.Metrics, err = listen(f.metrics, "metrics-addr"); err != nil {
			return errors.Join(err, listener.Close())
		}
		slog.Info("serving metrics", "url", "http://"+options.Metrics.Addr().String()+"/metrics")
	}
	// Left alone, the collector lets the heap grow to twice what is in use.
	if os.Getenv("GOMEMLIMIT") == "" && options.Limits["memory"] > 0 {
		debug.SetMemoryLimit(int64(options.Limits["memory"]+128) << 20 * 5 / 4)
	}
	urls := urlsOf(listener.Addr().(*net.TCPAddr))
	if options.RoomURL = roomURL(urls); f.public != "" {
		urls = append(urls, f.public)
	}
	options.Ready = func() {
		for _, url := range urls {
			_, _ = fmt.Fprintln(command.OutOrStdout(), "kubestep is at", url)
		}
	}
	return server.Serve(command.Context(), listener, options)
}

func startLog(w io.Writer, format, levelName string) error {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return fmt.Errorf("--log-level is %q, and must be debug, info, warn or error", levelName)
	}
	switch options := (&slog.HandlerOptions{Level: level}); format {
	case "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(w, options)))
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(w, options)))
	default:
		return fmt.Errorf("--log-format is %q, and must be text or json", format)
	}
	return nil
}

// urlsOf lists the addresses to open. A server on every interface has one for each network.
func urlsOf(address *net.TCPAddr) []string {
	urlAt := func(ip net.IP) string { return "http://" + (&net.TCPAddr{IP: ip, Port: address.Port}).String() }
	if !address.IP.IsUnspecified() {
		return []string{urlAt(address.IP)}
	}
	urls := []string{urlAt(net.IPv4(127, 0, 0, 1))}
	networks, _ := net.InterfaceAddrs() // loopback is enough to go on with
	for _, network := range networks {
		if own, ok := network.(*net.IPNet); ok && own.IP.To4() != nil && own.IP.IsGlobalUnicast() {
			urls = append(urls, urlAt(own.IP))
		}
	}
	return urls
}

// roomURL picks the address to hand out. The first is loopback where there are several, and 172.16/12 is most often Docker's.
func roomURL(urls []string) string {
	for _, url := range urls[1:] {
		if !strings.HasPrefix(url, "http://172.") {
			return url
		}
	}
	return urls[min(len(urls)-1, 1)]
}

// userDataDir is where the system has programs keep a user's data, or else a folder in the present one.
func userDataDir() string {
	base, err := os.UserConfigDir()
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" {
		var home string
		home, err = os.UserHomeDir()
		base = cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	}
	if err != nil {
		return "kubestep-data"
	}
	return filepath.Join(base, "kubestep")
}
