package view

import (
	"fmt"
	"strconv"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/web/internal/words"
)

func number[N ~int | ~int32 | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// Clock is a time as "06:10", or "1:06:10" from the first hour on.
func Clock(t model.Time) string {
	minutes, seconds := t%model.Hour/model.Minute, t%model.Minute/model.Second
	if t >= model.Hour {
		return fmt.Sprintf("%d:%02d:%02d", t/model.Hour, minutes, seconds)
	}
	return fmt.Sprintf("%02d:%02d", minutes, seconds)
}

// shortName joins the two parts of a name that the page shows.
func shortName(name string) string {
	prefix, suffix := words.SplitName(name)
	return prefix + suffix
}

// moreThings stands for those of a list that there is no room for.
func moreThings(w words.Words, count int) string {
	return w.Say("plane.moreThings", "count", number(count))
}

// exactClock is a time as "06:10.250".
func exactClock(t model.Time) string { return fmt.Sprintf("%s.%03d", Clock(t), t%model.Second) }

// lengthText is as exact as a length of that size needs to be.
func (s *Scene) lengthText(length model.Time) string {
	if length < model.Second {
		return s.words.Say("lanes.milliseconds", "length", number(length))
	}
	return s.words.Say("unit.seconds", "count", tenthsText(int64(length+50)/100))
}

func tenthsText(tenths int64) string {
	if tenths >= 100 {
		return number((tenths + 5) / 10)
	}
	return strconv.FormatFloat(float64(tenths)/10, 'f', -1, 64)
}
