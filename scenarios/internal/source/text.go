package source

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode reads UTF-8 or UTF-16, and ends all lines with LF. Its error is a Problem.
func Decode(data []byte) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		data = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		data = fromUTF16(data, binary.BigEndian)
	}
	text := lineEndings.Replace(strings.TrimPrefix(string(data), "\ufeff"))
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", badEncoding.At(number)
		}
	}
	return text, nil
}

// fromUTF16 puts a NUL where the data is broken, which no text has. A library would put U+FFFD, which text may have.
func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	var text []byte
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			data = data[2:]
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				break
			}
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return append(text, 0)
	}
	return text
}
