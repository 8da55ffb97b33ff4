package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// program is the server under load.
type program struct {
	url, metricsURL, data string
	process               *exec.Cmd
}

func start(binary string) (*program, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	data, err := os.MkdirTemp("", "kubestep-load-")
	if err := errors.Join(err, free.Close()); err != nil {
		return nil, err
	}
	p := &program{metricsURL: "http://" + free.Addr().String() + "/metrics", data: data}
	p.process = exec.Command(binary, "--addr", "127.0.0.1:0", "--data", data, "--metrics-addr", free.Addr().String(), "--log-level", "warn")
	p.process.Stderr = os.Stderr
	output, err := p.process.StdoutPipe()
	if err == nil {
		err = p.process.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(data))
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return nil, errors.Join(err, p.stop())
	}
	p.url = strings.TrimSpace(strings.TrimPrefix(line, "kubestep is at "))
	return p, nil
}

func (p *program) stop() error {
	client.CloseIdleConnections()
	return errors.Join(p.process.Process.Signal(os.Interrupt), p.process.Wait(), os.RemoveAll(p.data))
}

func numberAfter(label, text string) float64 {
	found := regexp.MustCompile(`(?m)^` + label + `\s+(\S+)`).FindStringSubmatch(text)
	if found == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(found[1], 64) // what is no number counts as none
	return number
}

// megabytes is the proportional set size of the program and its children, which counts the pages that they share once.
func (p *program) megabytes() (total float64) {
	ids := []string{strconv.Itoa(p.process.Process.Pid)}
	lists, _ := filepath.Glob("/proc/" + ids[0] + "/task/*/children") // the pattern is sound
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		ids = append(ids, strings.Fields(string(children))...)
	}
	for _, id := range ids {
		sums, _ := os.ReadFile("/proc/" + id + "/smaps_rollup") // and so may a child
		total += numberAfter("Pss:", string(sums)) * 1024 / 1e6
	}
	return total
}

// metrics reads the program's own, and returns a way to look each up.
func (p *program) metrics(ctx context.Context) (func(name string) float64, error) {
	text, err := call(ctx, http.MethodGet, p.metricsURL, nil, "")
	return func(name string) float64 { return numberAfter(name, string(text)) }, err
}

// watch says what the program has used until ctx ends.
func (p *program) watch(ctx context.Context) (string, error) {
	before, err := p.metrics(ctx)
	if err != nil {
		return "", err
	}
	began, peak := time.Now(), 0.0
	for rest(ctx, time.Second) {
		peak = max(peak, p.megabytes())
	}
	after, err := p.metrics(context.WithoutCancel(ctx))
	const cpu = "process_cpu_seconds_total"
	return fmt.Sprintf("peak %.0f MB with children; the server took %.2f cores", peak, (after(cpu)-before(cpu))/time.Since(began).Seconds()), err
}
