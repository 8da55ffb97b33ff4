package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kubestep/kubestep/engine/model"
)

// dump is the objects of some files. Unlike manifests they come from a program, and may be of any size.
type dump struct {
	objects []json.RawMessage
	origins []string
}

func (d *dump) read(file string, data []byte) error {
	// PowerShell redirects kubectl's output as UTF-16.
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(encoding.Nop.NewDecoder()))
	decoder, before := yaml.NewYAMLOrJSONDecoder(text, 4096), len(d.objects)
	for number := 1; ; number++ {
		var document json.RawMessage
		origin := fmt.Sprintf("%s, document %d", file, number)
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
		d.add(document, origin)
	}
	if len(d.objects) == before {
		return fmt.Errorf("%s holds no objects", file)
	}
	return nil
}

func (d *dump) add(document json.RawMessage, origin string) {
	var list struct {
		Kind  string
		Items []json.RawMessage
	}
	if json.Unmarshal(document, &list) == nil && strings.HasSuffix(list.Kind, "List") {
		for i, item := range list.Items {
			d.objects, d.origins = append(d.objects, item), append(d.origins, fmt.Sprintf("%s, item %d", origin, i+1))
		}
	} else if len(document) > 0 && string(document) != "null" {
		d.objects, d.origins = append(d.objects, document), append(d.origins, origin)
	}
}

// locate says where each refused object came from.
func (d *dump) locate(err error) error {
	var joined interface{ Unwrap() []error }
	if !errors.As(err, &joined) {
		return err
	}
	var located []error
	for _, cause := range joined.Unwrap() {
		if refusal, ok := errors.AsType[*model.ObjectError](cause); ok {
			cause = fmt.Errorf("%s: %w", d.origins[refusal.Index], cause)
		}
		located = append(located, cause)
	}
	return errors.Join(located...)
}
