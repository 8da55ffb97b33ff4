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

var (
	// english is all that the run command needs, which so does not wait for the others to be read.
	english       = sync.OnceValues(func() (*i18n.Bundle, []string) { return load("messages/*.en.yaml") })
	everyLanguage = sync.OnceValues(func() (*i18n.Bundle, []string) { return load("messages/*.yaml") })
)

// load returns the messages of some files, and the keys of the English ones.
func load(pattern string) (*i18n.Bundle, []string) {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	var keys []string
	paths, _ := fs.Glob(files, pattern) // the pattern is well formed
	for _, path := range paths {
		file, err := bundle.LoadMessageFileFS(files, path)
		if err != nil {
			panic(err)
		}
		for _, message := range file.Messages {
			if file.Tag == language.English {
				keys = append(keys, message.ID)
			}
		}
	}
	return bundle, keys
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
	config := i18n.LocalizeConfig{MessageID: reason.Key, TemplateParser: template.IdentityParser{}}
	if counted {
		config.PluralCount = map[bool]int{true: 1, false: 2}[wanted.singular]
	}
	bundle, _ := english()
	if w.language != "en" {
		bundle, _ = everyLanguage()
	}
	// A message with one form comes back with an error when asked for a plural, and is the right one.
	text, _ := i18n.NewLocalizer(bundle, w.language).Localize(&config)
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
