package ui

import (
	"context"
	"io"
	"strings"

	"github.com/a-h/templ"

	"github.com/kubestep/kubestep/web/internal/view"
)

// prose is plain Go, as a template would put spaces between the pieces of a sentence.
func prose(parts []view.Prose) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		var html strings.Builder
		writeProse(ctx, &html, parts)
		_, err := io.WriteString(w, html.String())
		return err
	})
}

func writeProse(ctx context.Context, html *strings.Builder, parts []view.Prose) {
	for _, part := range parts {
		text, tag, attributes := templ.EscapeString(part.Text), part.Kind, ""
		switch part.Kind {
		case "text":
			html.WriteString(text)
			continue
		case "run":
			_ = runLine(part.Text).Render(ctx, html) // a Builder takes everything
			continue
		case "pre":
			html.WriteString(`<pre class="verbatim">` + text + "</pre>")
			continue
		case "web":
			tag, attributes = "a", ` target="_blank" rel="noopener noreferrer" href="`+text+`" data-tip="`+text+`"`
		case "object":
			tag, attributes = "button", ` class="link" data-select="`+text+`"`
		case "tab":
			tag, attributes = "button", ` class="link" data-open-tab="`+text+`"`
		}
		html.WriteString("<" + tag + attributes + ">")
		writeProse(ctx, html, part.Parts)
		html.WriteString("</" + tag + ">")
	}
}
