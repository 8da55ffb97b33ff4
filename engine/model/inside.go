package model

// Log is what is kept of the output of one run of a container.
type Log struct {
	// Run is the container ID of the run.
	Run     string
	Running bool
	Lines   []LogLine
}

// LogLine is one line of a log, without its newline.
type LogLine struct {
	// Number counts a run's lines from 1. It goes on counting when old lines are dropped.
	Number int
	At     Time
	Text   string
}

// Exec starts a session in a container of the Pod that is a command's Target.
type Exec struct {
	// Container defaults to the Pod's first.
	Container string `json:"container,omitempty"`
	// Command runs at once, until it ends or has to wait. Without one, the session attaches to the container's first process.
	Command []string `json:"command,omitempty"`
	Stdin   bool     `json:"stdin,omitempty"`
	// TTY has a shell print prompts, and sends stderr to stdout. Echo and line editing are left to the terminal.
	TTY bool `json:"tty,omitempty"`
}

// Input is given to a session, whose process goes on at once.
type Input struct {
	Session string `json:"session"`
	Text    string `json:"text,omitempty"`
	// End closes the input after Text, as Ctrl-D does.
	End bool `json:"end,omitempty"`
	// Interrupt is Ctrl-C.
	Interrupt bool `json:"interrupt,omitempty"`
	// Leave says that the client has gone. That ends the session, and kills the command of an exec.
	Leave bool `json:"leave,omitempty"`
}

// Session is how an exec or an attachment stands. One that has not ended and does not want input waits for time to pass.
type Session struct {
	Stdout, Stderr Output
	WantsInput     bool
	Ended          bool
	ExitCode       int32
}

// Output is the end of what a stream has carried.
type Output struct {
	// Dropped counts the bytes that came before Text.
	Dropped int
	Text    string
}

// Len counts all the bytes that the stream has carried.
func (o Output) Len() int { return o.Dropped + len(o.Text) }

// Since is what is kept of the stream after its first n bytes.
func (o Output) Since(n int) string { return o.Text[min(max(n-o.Dropped, 0), len(o.Text)):] }

// Volume is a volume that a Pod's containers have mounted.
type Volume struct {
	Name   string
	Mounts []Mount
	// Files holds the first hundred files.
	Files []File
}

// Mount is where a container sees a volume.
type Mount struct {
	Container string
	Path      string
}

// File is a file of a volume. Path is relative to the volume.
type File struct {
	Path string
	Size int64
	Text string
}

// Image is an image that a scenario defines: a server, unless it has a Script.
type Image struct {
	// Name is a repository, for all its tags, or a repository with one tag.
	Name string `json:"name"`
	// Tags are those that exist. Without any, all do.
	Tags []string `json:"tags,omitempty"`
	// Private is set if a pull needs credentials.
	Private bool   `json:"private,omitempty"`
	Size    string `json:"size,omitempty"`

	// RequiredEnv names the variables without which it exits with code 1.
	RequiredEnv []string `json:"requiredEnv,omitempty"`
	// Startup is how long it takes to open its Ports and print its Logs.
	Startup string   `json:"startup,omitempty"`
	Ports   []int32  `json:"ports,omitempty"`
	Logs    []string `json:"logs,omitempty"`
	// Paths are those that answer 200, while others get 404. Without any, all do.
	Paths  []string `json:"paths,omitempty"`
	CPU    string   `json:"cpu,omitempty"`
	Memory string   `json:"memory,omitempty"`
	// Shutdown is how long it takes to exit after SIGTERM.
	Shutdown    string `json:"shutdown,omitempty"`
	IgnoresTerm bool   `json:"ignoresTerm,omitempty"`

	// Script is run by sh in place of the server, which it can start as "app".
	Script string `json:"script,omitempty"`
}
