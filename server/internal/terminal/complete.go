package terminal

import (
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubestep/kubestep/server/internal/kubectl"
)

const completionTime = 5 * time.Second

var (
	// lastCommand is what follows the last operator on a line.
	lastCommand = regexp.MustCompile("[^|;&(`\n]*$")
	beforeFile  = regexp.MustCompile(`(^|\s)(-f|--filename|--patch-file|--from-file|--from-env-file)\s+\S*$|[<>]\s*\S*$`)
)

// Complete sends the ways in which the last word of a line could go on.
func (s *Session) Complete(ctx context.Context, line string) {
	ctx, cancel := context.WithTimeout(ctx, completionTime)
	defer cancel()
	command := lastCommand.FindString(line)
	words := strings.Fields(command)
	if len(words) == 0 || strings.HasSuffix(command, " ") {
		words = append(words, "")
	}
	if len(words) > 1 && words[0] == "watch" {
		words = words[1:]
	}
	word := words[len(words)-1]
	var choices []string
	switch {
	case len(words) == 1:
		choices = spaced(slices.Collect(maps.Keys(tools)))
	case (words[0] == "kubectl" || words[0] == "k") && !beforeFile.MatchString(command):
		choices = s.kubectlChoices(ctx, words[1:])
		// kubectl completes the value of --flag=value alone.
		if _, value, joined := strings.Cut(word, "="); joined && strings.HasPrefix(word, "-") {
			word = value
		}
	default:
		files, _ := s.files(ctx) // with no files there is nothing to offer
		choices, word = spaced(slices.Collect(maps.Keys(files))), strings.TrimLeft(word, "<>")
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, word) })
	slices.Sort(choices)
	s.send(Event{Type: Completions, Text: line, Name: word, Choices: slices.Compact(choices)})
}

// spaced ends each choice with the space that follows a whole word.
func spaced(choices []string) []string {
	for i := range choices {
		choices[i] += " "
	}
	return choices
}

// kubectlChoices asks as a shell's completion script does: the answer is a line for each choice, and then a directive.
func (s *Session) kubectlChoices(ctx context.Context, words []string) []string {
	var printed strings.Builder
	_, err := s.kubectl(ctx, kubectl.Job{
		Args: append([]string{cobra.ShellCompNoDescRequestCmd}, words...), API: s.api, Stdout: &printed, Stderr: io.Discard, Waiting: func() {},
	})
	choices := strings.Fields(printed.String())
	if err != nil || len(choices) == 0 {
		return nil
	}
	directive, _ := strconv.Atoi(strings.TrimPrefix(choices[len(choices)-1], ":")) // none counts as the default
	if choices = choices[:len(choices)-1]; cobra.ShellCompDirective(directive)&cobra.ShellCompDirectiveNoSpace != 0 {
		return choices
	}
	return spaced(choices)
}
