package scenarios

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const (
	// linkPrefix names the packing of a link; the scenario inside has a version of its own.
	linkPrefix      = "z."
	largestUnpacked = 16 << 20
)

// What can have happened to a link on its way.
var (
	ErrLinkCut     = errors.New("the link is cut short; copy all of it")
	ErrLinkDamaged = errors.New("the link is damaged: some of its characters have been changed or lost")
)

// ErrLinkTooLarge refuses a lab that no link can hold, and a link that holds more than any lab.
var ErrLinkTooLarge = fmt.Errorf("more than %d MiB", largestUnpacked>>20)

// laterPacking is how a later version would name another packing.
var laterPacking = regexp.MustCompile(`^[a-z]\d*\.`)

// Pack turns a scenario into text for the fragment of a link.
func Pack(scenario Scenario) (string, error) {
	plain, err := json.Marshal(scenario)
	if err != nil {
		return "", err
	}
	if len(plain) > largestUnpacked {
		return "", fmt.Errorf("this lab is too large for a link: it holds %w", ErrLinkTooLarge)
	}
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	if _, err := packer.Write(plain); err != nil {
		return "", err
	}
	if err := packer.Close(); err != nil {
		return "", err
	}
	return linkPrefix + base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}

// Unpack undoes Pack.
func Unpack(text string) (Scenario, error) {
	encoded, known := strings.CutPrefix(text, linkPrefix)
	if strings.HasPrefix(linkPrefix, text) {
		return Scenario{}, ErrLinkCut
	}
	if !known && laterPacking.MatchString(text) {
		return Scenario{}, fmt.Errorf("this link is packed in a way that this kubestep does not know; %w", ErrNewer)
	} else if !known {
		return Scenario{}, ErrLinkDamaged
	}
	if len(encoded)%4 == 1 {
		encoded = encoded[:len(encoded)-1] // no whole link ends so, and what is left shows that it was cut
	}
	unpacker, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(unpacker, largestUnpacked+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return Scenario{}, ErrLinkCut
	case err != nil:
		return Scenario{}, ErrLinkDamaged
	case len(plain) > largestUnpacked:
		return Scenario{}, fmt.Errorf("the link unpacks to %w, which no lab does", ErrLinkTooLarge)
	}
	return Parse(plain)
}
