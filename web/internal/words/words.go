// Package words puts message keys into the viewer's language.
// It reads only its embedded messages.
package words

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

// Words speaks one language.
type Words struct {
	language string
}

// In returns the words of a language.
func In(language string) Words { return Words{language} }

// WithPrefix returns the messages whose keys begin with prefix, by the rest of their keys, with no values filled in.
func (w Words) WithPrefix(prefix string) map[string]string {
	messages := map[string]string{}
	for key := range entries() {
		if rest, found := strings.CutPrefix(key, prefix); found {
			messages[rest] = w.Say(key)
		}
	}
	return messages
}

// Style is how a piece of a sentence is set.
type Style int

// The styles.
const (
	Plain Style = iota
	Strong
	Code
)

// Piece is a run of text in one style. It is never markup.
type Piece struct {
	Text  string
	Style Style
}

// Sentence is text in styles.
type Sentence []Piece

func (s Sentence) String() string {
	var text strings.Builder
	size := 0
	for _, piece := range s {
		size += len(piece.Text)
	}
	text.Grow(size)
	for _, piece := range s {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// Say is a message as plain text. values are pairs of name and text.
func (w Words) Say(key string, values ...string) string {
	if len(values) == 0 {
		return w.message(model.Reason{Key: key}).plain
	}
	return w.Rich(key, values...).String()
}

// Rich is a message with its styles. values are pairs of name and text.
func (w Words) Rich(key string, values ...string) Sentence {
	reason := model.Reason{Key: key, Values: map[string]string{}}
	for i := 0; i+1 < len(values); i += 2 {
		reason.Values[values[i]] = values[i+1]
	}
	return w.Reason(reason)
}

// Reason puts a reason into words, or returns nil if there is no such message. The value "count" picks the plural form.
func (w Words) Reason(reason model.Reason) Sentence {
	return w.fill(w.message(reason).whole, reason.Values)
}

// Lines is Reason for a message of several lines, which " | " divides.
func (w Words) Lines(reason model.Reason) (lines []Sentence) {
	for _, line := range w.message(reason).lines {
		lines = append(lines, w.fill(line, reason.Values))
	}
	return lines
}

// Styled reads the `code` and **strong** marks of a text that has no values.
func Styled(text string) Sentence { return Words{}.fill(tokensOf(text), nil) }

// fill follows a message's marks and puts the values in. Marks within a value are only text.
func (w Words) fill(tokens []token, values map[string]string) Sentence {
	if len(tokens) == 1 && tokens[0].text == "" {
		return nil
	}
	sentence, style := make(Sentence, 0, len(tokens)/2+1), Plain
	add := func(text string) {
		if last := len(sentence) - 1; last >= 0 && sentence[last].Style == style {
			sentence[last].Text += text
		} else if text != "" {
			sentence = append(sentence, Piece{text, style})
		}
	}
	for _, t := range tokens {
		switch value, given := values[t.value]; {
		case t.toggles != Plain && style != Plain:
			style = Plain
		case t.toggles != Plain:
			style = t.toggles
		case t.value != "" && given:
			add(w.format(value, t.as))
		default:
			add(t.text)
		}
	}
	return sentence
}

func (w Words) format(value, as string) string {
	switch as {
	case "time":
		length, _ := strconv.ParseInt(value, 10, 64)
		return w.Say("unit.seconds", "count", strconv.FormatInt(length/int64(model.Second), 10))
	case "short":
		prefix, suffix := SplitName(value)
		return prefix + suffix
	case "image":
		return ShortImages(value)
	case "fault":
		return w.Say("break." + value)
	case "probe", "actor", "result", "metric":
		return w.Say(as + "." + value)
	}
	return value
}

// SplitName shortens a generated name to "web-…-" and the ending that tells it from its siblings.
func SplitName(name string) (prefix, suffix string) {
	const longest, ending = 32, 5
	stem, suffix := cutEnding(name, "bcdfghjklmnpqrstvwxz2456789", ending)
	if suffix == "" && len(name) <= longest {
		return "", name
	}
	if suffix == "" { // the API server has cut it short, or its author has not
		return strings.ToValidUTF8(name[:longest-ending-1], "") + "…", strings.ToValidUTF8(name[len(name)-ending:], "")
	}
	if owner, hash := cutEnding(stem, "bcdf456789", 10); hash != "" {
		return owner + "-…-", suffix
	}
	return stem + "-", suffix
}

// cutEnding splits a name at its last dash, if from five to most letters of an alphabet follow that.
func cutEnding(name, alphabet string, most int) (stem, ending string) {
	dash := strings.LastIndexByte(name, '-')
	if ending = name[dash+1:]; dash < 1 || len(ending) < 5 || len(ending) > most || strings.TrimLeft(ending, alphabet) != "" {
		return name, ""
	}
	return name[:dash], ending
}

var longImagePath = regexp.MustCompile(`[^, ]{21,}/|@sha256:\w+`)

// ShortImages shortens the long registry paths and digests in a list of images.
func ShortImages(images string) string {
	if !strings.ContainsAny(images, "/@") {
		return images
	}
	return longImagePath.ReplaceAllStringFunc(images, func(part string) string {
		if strings.HasPrefix(part, "@") {
			return "@…"
		}
		return "…/"
	})
}
