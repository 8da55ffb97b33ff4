package model

// Traffic has clients send requests to a Service or an Ingress. Only Rate is needed, and a Rate of 0 stops them.
type Traffic struct {
	// Rate is in requests a second. With a Count, the clients stop after so many.
	Rate  int `json:"rate"`
	Count int `json:"count,omitempty"`
	// Duration, such as "45s", is how long each request keeps its server, on top of what the program itself takes.
	Duration string `json:"duration,omitempty"`
	// Timeout is how long a client waits. Without one it is 5 s more than Duration.
	Timeout string `json:"timeout,omitempty"`
	// Port is one of a Service's, and Host is for an Ingress. Each defaults to the first, as Path does to "/" or the first rule's.
	Port int32  `json:"port,omitempty"`
	Host string `json:"host,omitempty"`
	Path string `json:"path,omitempty"`
	// From is a Pod, as a command's target, whose node and labels the clients have. Without one they are on every node.
	From string `json:"from,omitempty"`
	// KeepAlive has the clients of a Service keep their connections, instead of making one for each request.
	KeepAlive bool `json:"keepAlive,omitempty"`
}

// Result is how a request ends for its client.
type Result string

// The results.
const (
	Served      Result = "served"
	ClientError Result = "4xx"
	ServerError Result = "5xx"
	Refused     Result = "refused"
	Reset       Result = "reset"
	TimedOut    Result = "timed-out"
	NoEndpoints Result = "no-endpoints"
	UnknownName Result = "unknown-name"
)

// Tally counts requests by their Result.
type Tally struct {
	Served, ClientError, ServerError, Refused, Reset, TimedOut, NoEndpoints, UnknownName int
}

// Failed counts those that were not served.
func (t Tally) Failed() int {
	return t.ClientError + t.ServerError + t.Refused + t.Reset + t.TimedOut + t.NoEndpoints + t.UnknownName
}

// Flow is the traffic to one Service or Ingress. It stays when its clients have stopped.
type Flow struct {
	Target Ref
	// Traffic is what was last asked for. Sending is set until the clients stop.
	Traffic Traffic
	Sending bool
	// Ended counts the requests since the first, and InFlight those that have no result yet.
	Ended    Tally
	InFlight int
	// Latency is the mean time of those that were last served.
	Latency Time
	Pods    []FlowPod
	// Failures are the latest runs of failed requests, the newest last.
	Failures []Failure
}

// FlowPod is one Pod's part in a flow.
type FlowPod struct {
	Pod Ref
	// Share is how many in a thousand new requests go to it, and Failing is set if any of them will fail.
	Share                    int
	Failing                  bool
	Served, Failed, InFlight int
}

// FlowSample counts the requests that ended after From, and up to To. The latencies are of those that were served.
type FlowSample struct {
	From, To Time
	Tally
	MeanLatency, WorstLatency Time
}

// Failure is a run of requests that failed in one way.
type Failure struct {
	From, To Time
	Count    int
	Result   Result
	// Status is HTTP's, if there was an answer.
	Status int
	Why    Reason
	// Cause is the ID of the step that led to it, or 0.
	Cause int
	// Path is how far one of them came.
	Path []Hop
}

// Hop is a place that a request passes.
type Hop struct {
	// Role is "client", "dns", "ingress", "table", "connection" or "server".
	Role    string
	Object  Ref
	Address string
}

// Farewell is when each party learned that a ready endpoint is going. A time is 0 until then.
type Farewell struct {
	Pod, Service Ref
	// Marked is when the EndpointSlice said so.
	Marked Time
	// BehindIngress is set if an Ingress led to the Service.
	BehindIngress bool
	Ingress       Time
	// FirstTable and LastTable are when the first and the last node stopped sending new connections.
	FirstTable, LastTable Time
	// Signalled is when its process got SIGTERM, Closed when it stopped listening, and Ended when it was gone.
	Signalled, Closed, Ended Time
	// Killed is set if that took SIGKILL.
	Killed bool
}
