package scenarios

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decodeText reads a file as editors save it: UTF-8, or UTF-16 with a byte-order mark, with any line endings.
func decodeText(data []byte) (string, *Problem) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return "", &Problem{Message: err.Error()}
	}
	for number, line := range bytes.Split(decoded, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return "", &Problem{Line: number + 1, Message: "this is not UTF-8 text; save the file as UTF-8"}
		}
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded)), nil
}
