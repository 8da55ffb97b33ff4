package shell

import (
	"cmp"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// alternative deals with ${name:-word} and its kin. It returns the word, if that takes the value's place.
func (e *expander) alternative(node *syntax.ParamExp, value string, isSet bool) (word []syntax.WordPart, chosen bool) {
	operator, name := node.Exp.Op.String(), node.Param.Value
	if node.Exp.Word != nil {
		word = node.Exp.Word.Parts
	}
	lacking := !isSet || value == "" && strings.HasPrefix(operator, ":")
	switch strings.TrimPrefix(operator, ":") {
	case "-":
		return word, lacking
	case "+":
		if lacking {
			return nil, true
		}
		return word, true
	case "=":
		if lacking {
			e.fail(e.turn.set(e.process, name, variable{values: []string{e.text(node.Exp.Word)}}))
		}
		return word, lacking
	case "?":
		if lacking && !e.guessed {
			e.fail(fmt.Errorf("%s: %s", name, cmp.Or(e.text(node.Exp.Word), "parameter not set or null")))
		}
	}
	return nil, false
}

// passesOver reports whether an expansion has no use for its word.
func (t *Turn) passesOver(p *process, node *syntax.ParamExp) bool {
	v, operator := t.parameter(p, node.Param.Value), node.Exp.Op.String()
	lacking := len(v.values) == 0 || first(v.values) == "" && strings.HasPrefix(operator, ":")
	switch strings.TrimPrefix(operator, ":") {
	case "-", "=", "?":
		return !lacking
	case "+":
		return lacking && len(v.values) <= 1
	}
	return false
}

// edit deals with the expansions that cut or change a value.
func (e *expander) edit(node *syntax.ParamExp, value string) string {
	switch {
	case node.Slice != nil:
		value = value[e.offset(node.Slice.Offset, value, 0):]
		return value[:e.offset(node.Slice.Length, value, len(value))]
	case node.Repl != nil:
		old, fresh, times := e.text(node.Repl.Orig), e.text(node.Repl.With), 1
		if node.Repl.All {
			times = strings.Count(value, old)
		}
		if old == "" || strings.ContainsAny(old, "*?[") || strings.ContainsAny(old[:1], "#%") || !e.spend(times*len(fresh)) {
			e.fail(unmodelled("this replacement"))
			return ""
		}
		return strings.Replace(value, old, fresh, times)
	}
	switch operator := node.Exp.Op.String(); operator {
	case "#", "##", "%", "%%":
		return e.trim(value, e.pattern(node.Exp.Word), operator[0] == '#', len(operator) == 2)
	case "^^":
		return strings.ToUpper(value)
	case ",,":
		return strings.ToLower(value)
	case "^", ",", "@":
		e.fail(unmodelled("this expansion"))
	}
	return value
}

// offset is a place in text, counted from its end if the expression is negative.
func (e *expander) offset(expression syntax.ArithmExpr, text string, otherwise int) int {
	if expression == nil {
		return otherwise
	}
	at := e.calculate(expression)
	if at < 0 {
		at += int64(len(text))
	}
	return int(min(max(at, 0), int64(len(text))))
}

func (e *expander) trim(value, wanted string, prefix, longest bool) string {
	for i := 0; i <= len(value) && e.spend(len(wanted)+len(value)/8); i++ {
		length := i
		if longest {
			length = len(value) - i
		}
		if prefix && e.turn.matches(wanted, value[:length]) {
			return value[length:]
		}
		if rest := len(value) - length; !prefix && e.turn.matches(wanted, value[rest:]) {
			return value[:rest]
		}
	}
	return value
}
