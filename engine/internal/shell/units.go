package shell

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kubestep/kubestep/engine/model"
)

var timeUnits = map[string]model.Time{
	"": model.Second, "ms": model.Millisecond, "s": model.Second, "m": model.Minute, "h": model.Hour, "d": 24 * model.Hour,
}

// ParseLength reads a length of time as sleep does: 30, 0.5, 2m or infinity.
func ParseLength(text string) (model.Time, bool) {
	digits := strings.TrimRight(text, "smhd")
	number, err := strconv.ParseFloat(digits, 64)
	unit, known := timeUnits[text[len(digits):]]
	if valid := err == nil && known && number >= 0; !valid {
		return 0, false
	}
	return model.Time(min(number*float64(unit), float64(Never))), true
}

var sizeForm = regexp.MustCompile(`^(\d{1,13})(?:([kKmMgG])i?)?[bB]?$`)

// ParseSize reads a number of bytes such as 512, 250M or 1Gi. The units are powers of 1024.
func ParseSize(text string) (int64, bool) {
	const most = 1 << 44
	found := sizeForm.FindStringSubmatch(text)
	if found == nil {
		return 0, false
	}
	size, _ := strconv.ParseInt(found[1], 10, 64) // sizeForm has matched it
	for range strings.Index(" kmg", strings.ToLower(found[2])) {
		size = min(size<<10, most)
	}
	return size, true
}
