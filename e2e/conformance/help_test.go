package conformance

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/util/wait"
)

func eventually(ctx context.Context, what string, done wait.ConditionWithContextFunc) error {
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, done); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

// diff lists the lines that differ, under the look and the object that they belong to.
func diff(want, got string) string {
	var text strings.Builder
	a, b := strings.Split(want, "\n"), strings.Split(got, "\n")
	look, name := "", ""
	for _, edit := range difflib.NewMatcherWithJunk(a, b, false, nil).GetOpCodes() {
		if edit.Tag != 'e' {
			fmt.Fprintf(&text, "%s, at or after %s\n", look, name)
		}
		for _, line := range a[edit.I1:edit.I2] {
			if strings.HasPrefix(line, "## ") {
				look = line
			} else if line != "" && !strings.HasPrefix(line, " ") {
				name = line
			}
			if edit.Tag != 'e' {
				text.WriteString("- " + line + "\n")
			}
		}
		for _, line := range b[edit.J1:edit.J2] {
			if edit.Tag != 'e' {
				text.WriteString("+ " + line + "\n")
			}
		}
	}
	return text.String()
}
