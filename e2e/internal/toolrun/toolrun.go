// Package toolrun runs kubectl and its like, and keeps what they print in the form that the recordings have.
package toolrun

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
)

// Run is one run of a tool.
type Run struct {
	Args                  []string
	Stdin, Stdout, Stderr string
	Exit                  int
}

// Case is a recording of runs that belong together.
type Case struct {
	Name  string
	Steps []Run
}

// Do runs a tool that sees nothing of the user's own settings. It is no error for the tool to fail.
func Do(ctx context.Context, tool, home, kubeconfig, stdin string, args ...string) (Run, error) {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, tool, args...)
	command.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig}
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		return Run{}, err
	}
	return Run{args, stdin, stdout.String(), stderr.String(), command.ProcessState.ExitCode()}, nil
}

var generated = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|20\d\d-\d\d-\d\dT[\d:]+Z|"resourceVersion": "\d+"|kube-api-access-\w{5}|` +
	`10\.96\.\d+\.\d+|[nN]odePort": 3\d{4}`)

// Masked hides what differs from one cluster to the next.
func (r Run) Masked() Run {
	r.Stdout, r.Stderr = generated.ReplaceAllString(r.Stdout, "*"), generated.ReplaceAllString(r.Stderr, "*")
	return r
}
