package kubectl

import (
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// The child speaks HTTP/2 over its standard input and output. Besides the Kubernetes API, it is served these.
const (
	controlHost = "terminal"
	orderPath   = "/order"
	inputPath   = "/input"
	outputPath  = "/output"
	editPath    = "/edit"
	tunnelPath  = "/tunnel"
	resultPath  = "/result"
)

// order is what a child is told to do.
type order struct {
	Args      []string
	Namespace string
	Files     map[string]string
	Limits    Limits
}

// chunk is a piece of output.
type chunk struct {
	Stderr bool
	Data   []byte
}

// Exit codes of a child that stops itself.
const (
	exitBroken = 110 + iota
	exitMemory
	exitCPU
)

func overHTTP2() *http.Protocols {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &protocols
}

// pipes is a connection made of two pipes.
type pipes struct {
	in, out *os.File
	// broken, if set, is called when the other end has gone.
	broken func()
}

func (p pipes) Read(b []byte) (int, error) {
	n, err := p.in.Read(b)
	if err != nil && p.broken != nil {
		p.broken()
	}
	return n, err
}

func (p pipes) Write(b []byte) (int, error)    { return p.out.Write(b) }
func (p pipes) Close() error                   { return errors.Join(p.in.Close(), p.out.Close()) }
func (pipes) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (pipes) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (pipes) SetDeadline(time.Time) error      { return nil }
func (pipes) SetReadDeadline(time.Time) error  { return nil }
func (pipes) SetWriteDeadline(time.Time) error { return nil }

// oneConnection is a listener that has nothing more to accept after its first.
type oneConnection struct {
	net.Conn
	once sync.Once
}

func (l *oneConnection) Accept() (connection net.Conn, err error) {
	err = net.ErrClosed
	l.once.Do(func() { connection, err = l.Conn, nil })
	return connection, err
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }
