package kubectl

import (
	"context"
	"io"
	"net"
	"net/http"

	gorilla "github.com/gorilla/websocket"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/apimachinery/pkg/util/httpstream/wsstream"
	"k8s.io/client-go/transport/websocket"
)

// confine replaces the transports that exec and attach make for themselves, which would dial.
func (c *child) confine(transport http.RoundTripper) http.RoundTripper {
	if upgrader, ok := transport.(*websocket.RoundTripper); ok {
		return tunnel{c, upgrader}
	}
	return c
}

// tunnel opens a WebSocket inside a stream of the one connection, and leaves it where the library looks for it.
type tunnel struct {
	child    *child
	upgrader *websocket.RoundTripper
}

func (t tunnel) RoundTrip(r *http.Request) (*http.Response, error) {
	address, query := *r.URL, r.URL.Query()
	if t.child.tty {
		query.Set("tty", "true")
		query.Set("cooked", "true")
	}
	address.Scheme, address.RawQuery = "ws", query.Encode()
	dialer := gorilla.Dialer{NetDialContext: t.dial, Subprotocols: r.Header.Values(wsstream.WebSocketProtocolHeader), WriteBufferSize: 2 * t.upgrader.DataBufferSize()}
	socket, response, err := dialer.DialContext(r.Context(), address.String(), nil)
	if err != nil {
		// The library then asks again without a WebSocket, and prints that refusal.
		return nil, &httpstream.UpgradeFailureError{Cause: err}
	}
	t.upgrader.Conn = socket
	return response, nil
}

func (t tunnel) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, t.child.stream(tunnelPath, io.NopCloser(far))) // the reader of near sees the end
		_ = far.Close()
	}()
	return near, nil
}

// serveTunnel is the parent's end, which takes the stream for a connection of HTTP/1.
func (d *desk) serveTunnel(w http.ResponseWriter, r *http.Request) {
	near, far := net.Pipe()
	_ = (&http.Server{Handler: d.job.API}).Serve(&oneConnection{Conn: far}) // it returns as soon as it has accepted
	go func() {
		_, _ = io.Copy(near, r.Body) // closing tells the API that the child has gone
		_ = near.Close()
	}()
	_, _ = io.Copy(flushing{w}, near)
	_ = near.Close()
}
