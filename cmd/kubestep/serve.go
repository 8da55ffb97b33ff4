package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/server"
)

func newServe() *cobra.Command {
	var address, data, folder string
	var public string
	var linkDays uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the playground to browsers",
		Example: `  kubestep serve                        # for this computer alone
  kubestep serve --addr 0.0.0.0:8080    # for a room; prints the addresses to hand out
  kubestep serve --scenarios lessons    # with a folder of your own lessons`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			local, err := loadFolder(folder)
			if err != nil {
				return err
			}
			listener, err := listen(address)
			if err != nil {
				return err
			}
			lifetime := time.Duration(linkDays) * 24 * time.Hour
			urls := urlsOf(listener.Addr().(*net.TCPAddr))
			options := server.Options{DataDir: data, LinkLifetime: lifetime, Scenarios: local, PublicURL: public, RoomURL: roomURL(urls)}
			if public != "" {
				urls = append(urls, public)
			}
			options.Ready = func() {
				for _, url := range urls {
					_, _ = fmt.Fprintln(command.OutOrStdout(), "kubestep is at", url)
				}
			}
			return server.Serve(command.Context(), listener, options)
		},
	}
	command.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "address to listen on; 0.0.0.0:8080 serves a room")
	command.Flags().StringVar(&data, "data", userDataDir(), "folder for labs and links")
	command.Flags().StringVar(&folder, "scenarios", "", "folder of scenario files to offer beside the built-in ones")
	command.Flags().StringVar(&public, "public-url", "", "address at which a reverse proxy offers the server, such as https://learn.example.org")
	command.Flags().Uint16Var(&linkDays, "link-days", 0, "days after which a short link expires; 0 keeps links for ever")
	return command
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
