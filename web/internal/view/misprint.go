package view

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/web/internal/words"
)

var (
	escaped   = regexp.MustCompile(`\\.`)
	strayMark = regexp.MustCompile("\\*\\*|`|\\]\\(")
)

// Misprint finds marks that Markdown leaves unread, and what prose would leave out.
func Misprint(written string) (problem *scenarios.Problem) {
	found := func(code, value string) {
		if problem == nil {
			message := words.In("en").Say("client.yaml."+code, "value", value)
			problem = &scenarios.Problem{Code: code, Values: map[string]string{"value": value}, Message: message}
		}
	}
	if len(written) > longestProse {
		found("long-text", strconv.Itoa(longestProse))
		return problem
	}
	source := []byte(written)
	var plain strings.Builder
	_ = ast.Walk(markdown.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if piece, isText := node.(*ast.Text); !isText {
			plain.WriteByte(' ')
		} else if entering && node.Parent().Kind() != ast.KindCodeSpan {
			plain.Write(piece.Value(source))
		}
		if link, isLink := node.(*ast.Link); isLink && !leadsSomewhere(string(link.Destination)) {
			found("dead-link", string(link.Destination))
		} else if node.Kind() == ast.KindImage {
			found("image", "")
		}
		return ast.WalkContinue, nil
	})
	if mark := strayMark.FindString(escaped.ReplaceAllString(plain.String(), " ")); mark != "" {
		found(map[string]string{"**": "stray-strong", "`": "stray-code", "](": "stray-link"}[mark], "")
	}
	return problem
}

func leadsSomewhere(destination string) bool {
	_, err := scenarios.ParseQuery(destination)
	return err == nil || slices.Contains(tabLinks, destination) || strings.HasPrefix(destination, "https://")
}
