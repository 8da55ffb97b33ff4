package lab

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"unicode/utf8"
)

var fileName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)

// ErrFileName is for a name that a lab will not give a file.
var ErrFileName = errors.New("use up to 100 letters, digits, dots, dashes and underscores")

// Files is a copy of the lab's files, by name.
func (l *Lab) Files() map[string]string {
	files := map[string]string{}
	maps.Copy(files, l.scenario.Files)
	return files
}

// SaveFile keeps a file with the lab. It may be empty.
func (l *Lab) SaveFile(name, text string) error {
	if !fileName.MatchString(name) || utf8.RuneCountInString(name) > 100 {
		return fmt.Errorf("%q is not a file name: %w", name, ErrFileName)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s: a lab's files hold UTF-8 text only", name)
	}
	if kept, exists := l.scenario.Files[name]; exists && kept == text {
		return nil
	}
	files := l.Files()
	files[name] = text
	if err := l.hub.checkFiles(files); err != nil {
		return err
	}
	return l.keepFiles(files)
}

// RemoveFile removes a file, if there is one of that name.
func (l *Lab) RemoveFile(name string) error {
	if _, exists := l.scenario.Files[name]; !exists {
		return nil
	}
	files := l.Files()
	delete(files, name)
	return l.keepFiles(files)
}

func (l *Lab) keepFiles(files map[string]string) error {
	scenario := l.scenario
	scenario.Files = files
	if err := l.store.SaveScenario(l.id, scenario); err != nil {
		return err
	}
	l.scenario = scenario
	return nil
}
