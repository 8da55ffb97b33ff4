// Package ui renders view models as HTML.
// It reads no cluster, and works nothing out.
package ui

import (
	"context"
	"fmt"

	"github.com/a-h/templ"

	"github.com/kubestep/kubestep/web/internal/words"
)

type wordsKey struct{}

// In is the context for rendering in a language.
func In(language string) context.Context {
	return context.WithValue(context.Background(), wordsKey{}, words.In(language))
}

func wordsOf(ctx context.Context) words.Words { return ctx.Value(wordsKey{}).(words.Words) }

func say(ctx context.Context, key string) string { return wordsOf(ctx).Say(key) }

// variable sets a number for the style sheet to lay out with.
func variable[N ~int | ~int64](name string, value N) templ.SafeCSS {
	return templ.SafeCSS(fmt.Sprintf("--%s:%d;", name, value))
}

// speeds are the choices of the speed menu; 0 is the pace of a story.
var speeds = []float64{0, 1, 5, 20, 60, 600}
