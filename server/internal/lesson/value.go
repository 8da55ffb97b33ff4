package lesson

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// test is what a condition asks of one value.
type test struct {
	operator, operand string
	pattern           *regexp.Regexp
}

var operator = regexp.MustCompile(`^(>=|<=|!=|!~|>|<|~|=)\s*`)

func textOf(value any) string {
	if number, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	} else if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func readTest(written any) (t test, err error) {
	text := textOf(written)
	prefix := operator.FindString(text)
	t.operator, t.operand = cmp.Or(strings.TrimSpace(prefix), "="), text[len(prefix):]
	switch t.operator[len(t.operator)-1] {
	case '~':
		t.pattern, err = regexp.Compile(t.operand)
	case '<', '>':
		_, err = strconv.ParseFloat(t.operand, 64)
	}
	if err != nil {
		return t, fmt.Errorf("the test %q: %w", text, err)
	}
	return t, nil
}

// passes takes a missing number for 0, as the API leaves zeroes out.
func (t test) passes(value string) bool {
	if t.pattern != nil {
		return t.pattern.MatchString(value) == (t.operator == "~")
	}
	order := strings.Compare(value, t.operand)
	if wanted, err := strconv.ParseFloat(t.operand, 64); err == nil {
		number, err := strconv.ParseFloat(cmp.Or(value, "0"), 64)
		if err != nil {
			return t.operator == "!="
		}
		order = cmp.Compare(number, wanted)
	}
	if t.operator == "!=" {
		return order != 0
	}
	return strings.Contains(t.operator, map[int]string{-1: "<", 0: "=", 1: ">"}[order])
}

func (t test) String() string { return t.operator + " " + t.operand }
