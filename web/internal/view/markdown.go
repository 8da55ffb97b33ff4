package view

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/kubestep/kubestep/engine"
	"github.com/kubestep/kubestep/scenarios"
)

// Prose is Markdown that has been read. A lesson may come from a stranger, so HTML stays text and an image becomes its words.
type Prose struct {
	// Kind is "text", "code", "strong", "em", "p", "ul", "ol", "li" or "pre"; "run" for a line of the terminal;
	// or a link: "web" to a page, "object" to a target's details, "tab" to a tab of the dock.
	Kind string
	// Text is a leaf's, or where a link leads.
	Text  string
	Parts []Prose
}

const (
	// The parser takes quadratic time on some texts.
	longestProse = 8000
	deepestProse = 12
)

var (
	markdown = goldmark.DefaultParser()
	tabLinks = []string{"#terminal", "#steps", "#events", "#charts"}
)

func (s *Scene) prose(written scenarios.Text) []Prose {
	source := []byte(written.In(s.language))
	source = source[:min(len(source), longestProse)]
	return s.proseOf(markdown.Parse(text.NewReader(source)), source, 0)
}

func (s *Scene) proseOf(parent ast.Node, source []byte, depth int) (parts []Prose) {
	for node := parent.FirstChild(); node != nil && depth < deepestProse; node = node.NextSibling() {
		inner := s.proseOf(node, source, depth+1)
		switch node := node.(type) {
		case *ast.Text:
			words := node.Value(source)
			if parent.Kind() != ast.KindCodeSpan {
				words = util.UnescapePunctuations(words)
			}
			if parts = append(parts, Prose{Kind: "text", Text: string(words)}); node.SoftLineBreak() || node.HardLineBreak() {
				parts[len(parts)-1].Text += " "
			}
		case *ast.CodeSpan:
			parts = append(parts, Prose{Kind: "code", Parts: inner})
		case *ast.Emphasis:
			parts = append(parts, Prose{Kind: map[int]string{1: "em", 2: "strong"}[node.Level], Parts: inner})
		case *ast.Paragraph, *ast.Heading:
			parts = append(parts, Prose{Kind: "p", Parts: inner})
		case *ast.List:
			parts = append(parts, Prose{Kind: map[bool]string{true: "ol", false: "ul"}[node.IsOrdered()], Parts: inner})
		case *ast.ListItem:
			parts = append(parts, Prose{Kind: "li", Parts: inner})
		case *ast.FencedCodeBlock:
			kind := map[bool]string{true: "run", false: "pre"}[string(node.Language(source)) == "sh"]
			parts = append(parts, Prose{Kind: kind, Text: strings.TrimRight(string(node.Lines().Value(source)), "\n")})
		case *ast.CodeBlock, *ast.HTMLBlock:
			parts = append(parts, Prose{Kind: "pre", Text: string(node.Lines().Value(source))})
		case *ast.RawHTML:
			parts = append(parts, Prose{Kind: "text", Text: string(node.Segments.Value(source))})
		case *ast.AutoLink:
			parts = append(parts, s.proseLink(string(node.URL(source)), []Prose{{Kind: "text", Text: string(node.Label(source))}})...)
		case *ast.Link:
			parts = append(parts, s.proseLink(string(node.Destination), inner)...)
		default:
			parts = append(parts, inner...)
		}
	}
	return parts
}

// proseLink is only its words if it leads nowhere that a lesson may.
func (s *Scene) proseLink(destination string, words []Prose) []Prose {
	if s.cluster == nil {
		return words
	}
	if slices.Contains(tabLinks, destination) {
		return []Prose{{"tab", destination[1:], words}}
	} else if strings.HasPrefix(destination, "https://") {
		return []Prose{{"web", destination, words}}
	}
	target := scenarios.Aim(s.cluster, destination)
	if _, err := engine.ParseTarget(target); err == nil {
		return []Prose{{"object", target, words}}
	}
	return words
}
