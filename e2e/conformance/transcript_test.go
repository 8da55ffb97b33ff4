package conformance

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"
)

// entry is a command of a transcript: when it was typed, and what it printed.
type entry struct {
	// ended is when the next one was typed.
	at, ended           time.Duration
	line, stdin, output string
	args                []string
}

var entryStart = regexp.MustCompile(`(?m)^(\[t=([\d.]+s)\] \$ kubectl (.*)|# .*)\n`)

// readTranscript passes over the remarks, and over what was watched meanwhile.
func readTranscript(t *testing.T, file string) (entries []entry) {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	bodies := entryStart.Split(string(data), -1)[1:]
	for i, head := range entryStart.FindAllStringSubmatch(string(data), -1) {
		if head[2] == "" {
			continue
		}
		e := entry{output: bodies[i]}
		var fed bool
		if e.line, fed = strings.CutSuffix(head[3], " <<EOF"); fed {
			e.stdin, e.output, _ = strings.Cut(e.output, "EOF\n")
		}
		e.at, err = time.ParseDuration(head[2])
		require.NoError(t, err)
		e.args, err = shell.Fields(e.line, func(string) string { return "" })
		require.NoError(t, err)
		if len(entries) > 0 {
			entries[len(entries)-1].ended = e.at
		}
		entries = append(entries, e)
	}
	require.NotEmpty(t, entries)
	return entries
}

var (
	templateHash = regexp.MustCompile(`\b[4-9bcdf]{8,10}\b`)
	scaledSet    = regexp.MustCompile(`replica set \w+-(\w+) from`)
	setsPod      = regexp.MustCompile(`\w-([4-9bcdf]{8,10})-\w{5}\b`)
	age          = regexp.MustCompile(`\b(\d+m\d+s|\d+s|\d\d?m)\b`)
	incidental   = regexp.MustCompile(`\w{3}, \d\d \w{3} 20\d\d [\d:]+ \+0000|resourceVersion: "\d+"|:3\d{4}/|\.[0-9a-f]{16}\b`)
)

// hashesIn lists the hashes of a transcript's ReplicaSets, oldest first.
func hashesIn(entries []entry) (hashes []string) {
	for _, mention := range []*regexp.Regexp{scaledSet, setsPod} {
		for _, e := range entries {
			for _, match := range mention.FindAllStringSubmatch(e.output, -1) {
				if !slices.Contains(hashes, match[1]) {
					hashes = append(hashes, match[1])
				}
			}
		}
	}
	return hashes
}

// maskedLine hides what two clusters cannot have alike, and the width of columns. A ReplicaSet's hash becomes its rank by age.
func maskedLine(line string, hashes []string) string {
	line = incidental.ReplaceAllString(timestamp.ReplaceAllString(uid.ReplaceAllString(line, "UID"), "TIME"), "*")
	line = templateHash.ReplaceAllStringFunc(line, func(hash string) string {
		if strings.Trim(hash, "0123456789") == "" && !slices.Contains(hashes, hash) {
			return hash
		}
		return fmt.Sprintf("(%d)", slices.Index(hashes, hash)+1)
	})
	line = usualPlace.ReplaceAllString(address.ReplaceAllString(randomSuffix.ReplaceAllString(line, "-*"), "IP"), "$1-?")
	return strings.Join(strings.Fields(age.ReplaceAllString(line, "AGE")), " ")
}

// maskedLines are sorted, since rows go by generated names.
func maskedLines(output string, hashes []string) (lines []string) {
	for line := range strings.Lines(output) {
		if line = maskedLine(line, hashes); line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

var drainFailures = regexp.MustCompile(`\[cannot delete .*\]`)

// drainLines undoes what is chance in kubectl drain's output: the order within its lists, and how often it has tried by the wall clock.
func drainLines(output string, hashes []string) []string {
	output = drainFailures.ReplaceAllString(output, "[as below]")
	output = strings.NewReplacer("; deleting", "\nWarning: deleting", "; ignoring", "\nWarning: ignoring").Replace(output)
	return slices.Compact(maskedLines(output, hashes))
}

// timedEvent is a row of kubectl get events, with the time of its latest repeat.
type timedEvent struct {
	text string
	at   time.Duration
}

// eventsIn keeps each object's events in their order. Those of different objects have none, and nor have those of Pods with generated names.
func eventsIn(t *testing.T, output string, now time.Duration, hashes []string) (events []timedEvent) {
	byObject := map[string][]timedEvent{}
	for _, row := range strings.Split(strings.TrimSpace(output), "\n")[1:] {
		lastSeen, rest, _ := strings.Cut(row, " ")
		ago, err := time.ParseDuration(lastSeen)
		require.NoError(t, err, row)
		text := maskedLine(rest, hashes)
		about := strings.Fields(text)[2]
		if strings.Contains(about, "*") {
			about += text
		}
		byObject[about] = append(byObject[about], timedEvent{text, now - ago})
	}
	for _, about := range slices.Sorted(maps.Keys(byObject)) {
		events = append(events, byObject[about]...)
	}
	return events
}
