package words

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/kubestep/kubestep/engine/model"
)

//go:embed messages/*.yaml
var files embed.FS

// entry is the lines of one message in a file.
type entry struct{ path, text string }

// entries has those of each key, in every language. Each is parsed when it is first needed, as all would delay a start by a quarter.
var entries = sync.OnceValue(func() map[string][]entry {
	all := map[string][]entry{}
	paths, _ := fs.Glob(files, "messages/*.yaml") // the pattern is well formed
	for _, path := range paths {
		data, _ := files.ReadFile(path) // it is embedded
		for rest := string(data); rest != ""; {
			var text string
			text, rest = cutEntry(rest)
			if key, _, found := strings.Cut(text, ":"); found && text[0] != '#' {
				all[key] = append(all[key], entry{path, text})
			}
		}
	}
	return all
})

// cutEntry splits off a line with the indented ones that follow it.
func cutEntry(text string) (first, rest string) {
	_, rest, _ = strings.Cut(text, "\n")
	for strings.HasPrefix(rest, " ") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return text[:len(text)-len(rest)], rest
}

var (
	// bundle has the entries that have been parsed.
	bundle     = i18n.NewBundle(language.English)
	bundleLock sync.Mutex
)

func init() { bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal) }

// text is empty if there is no such message.
func (f form) text() string {
	config := i18n.LocalizeConfig{MessageID: f.key, TemplateParser: template.IdentityParser{}}
	if f.counted {
		config.PluralCount = map[bool]int{true: 1, false: 2}[f.singular]
	}
	bundleLock.Lock()
	defer bundleLock.Unlock()
	for _, e := range entries()[f.key] {
		bundle.MustParseMessageFileBytes([]byte(e.text), e.path)
	}
	// A message with one form comes back with an error when asked for a plural, and is the right one.
	text, _ := i18n.NewLocalizer(bundle, f.language).Localize(&config)
	return text
}

// token is a run of plain text, a mark that begins or ends a style, or the place of a value.
type token struct {
	text      string
	toggles   Style
	value, as string
}

var markup = regexp.MustCompile("`|\\*\\*|\\{(\\w+)(?::(\\w+))?\\}")

func tokensOf(text string) (tokens []token) {
	for found := markup.FindStringSubmatch(text); found != nil; found = markup.FindStringSubmatch(text) {
		var before string
		before, text, _ = strings.Cut(text, found[0])
		tokens = append(tokens, token{text: before}, token{found[0], map[string]Style{"`": Code, "**": Strong}[found[0]], found[1], found[2]})
	}
	return append(tokens, token{text: text})
}

type message struct {
	whole []token
	lines [][]token
	// plain is the whole with no values filled in.
	plain string
}

// form is one wording of a message. English has a singular and a plural, and Chinese neither.
type form struct {
	language, key     string
	counted, singular bool
}

// read has the *message of each form that has been asked for, since every frame asks for hundreds.
var read sync.Map

func (w Words) message(reason model.Reason) *message {
	count, counted := reason.Values["count"]
	wanted := form{w.language, reason.Key, counted, count == "1"}
	if known, found := read.Load(wanted); found {
		return known.(*message)
	}
	text := wanted.text()
	m := &message{whole: tokensOf(text)}
	m.plain = w.fill(m.whole, nil).String()
	for line := range strings.SplitSeq(text, " | ") {
		m.lines = append(m.lines, tokensOf(line))
	}
	// A key that has no message may be anyone's text.
	if text != "" {
		read.Store(wanted, m)
	}
	return m
}
