package shell

import (
	"errors"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func truth(holds bool) int64 { return int64(1 - statusOf(holds)) }

func (e *expander) calculate(expression syntax.ArithmExpr) int64 {
	if !e.spend(8) {
		return 0
	}
	switch node := expression.(type) {
	case nil:
	case *syntax.Word:
		return e.number(e.text(node))
	case *syntax.ParenArithm:
		return e.calculate(node.X)
	case *syntax.UnaryArithm:
		return e.unary(node)
	case *syntax.BinaryArithm:
		return e.binary(node)
	default:
		e.fail(unmodelled("this arithmetic"))
	}
	return 0
}

// number reads a numeral, or the variable that holds one.
func (e *expander) number(text string) int64 {
	if text = strings.TrimSpace(text); syntax.ValidName(text) {
		v := e.turn.parameter(e.process, text)
		text, e.guessed = strings.TrimSpace(first(v.values)), e.guessed || v.guessed
	}
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil && text != "" && !syntax.ValidName(text) {
		e.fail(unmodelled("this arithmetic"))
	}
	return n
}

func (e *expander) store(target syntax.ArithmExpr, value int64) int64 {
	if word, isWord := target.(*syntax.Word); isWord && syntax.ValidName(word.Lit()) {
		e.fail(e.turn.set(e.process, word.Lit(), variable{values: []string{strconv.FormatInt(value, 10)}, guessed: e.guessed}))
	} else {
		e.fail(unmodelled("this arithmetic"))
	}
	return value
}

func (e *expander) unary(node *syntax.UnaryArithm) int64 {
	x := e.calculate(node.X)
	switch node.Op {
	case syntax.Inc, syntax.Dec:
		if stored := e.store(node.X, x+2*truth(node.Op == syntax.Inc)-1); !node.Post {
			return stored
		}
	case syntax.Not:
		return truth(x == 0)
	case syntax.BitNegation:
		return ^x
	case syntax.Minus:
		return -x
	}
	return x
}

func (e *expander) binary(node *syntax.BinaryArithm) int64 {
	if node.Op == syntax.Assgn {
		return e.store(node.X, e.calculate(node.Y))
	}
	x, operator := e.calculate(node.X), node.Op.String()
	switch arms, _ := node.Y.(*syntax.BinaryArithm); {
	case node.Op == syntax.AndArit:
		return truth(x != 0 && e.calculate(node.Y) != 0)
	case node.Op == syntax.OrArit:
		return truth(x != 0 || e.calculate(node.Y) != 0)
	case node.Op == syntax.TernQuest && arms != nil && x != 0:
		return e.calculate(arms.X)
	case node.Op == syntax.TernQuest && arms != nil:
		return e.calculate(arms.Y)
	}
	y := e.calculate(node.Y)
	if holds, compares := compare(x, operator, y); compares {
		return truth(holds)
	}
	plain, assigns := strings.CutSuffix(operator, "=")
	result, err := operate(x, plain, y)
	if !e.guessed {
		e.fail(err)
	}
	if assigns {
		e.store(node.X, result)
	}
	return result
}

func compare(x int64, operator string, y int64) (holds, known bool) {
	switch operator {
	case "==", "-eq":
		return x == y, true
	case "!=", "-ne":
		return x != y, true
	case "<", "-lt":
		return x < y, true
	case "<=", "-le":
		return x <= y, true
	case ">", "-gt":
		return x > y, true
	case ">=", "-ge":
		return x >= y, true
	}
	return false, false
}

func operate(x int64, operator string, y int64) (int64, error) {
	if y == 0 && (operator == "/" || operator == "%") {
		return 0, errors.New("divide by zero")
	}
	switch operator {
	case "+":
		return x + y, nil
	case "-":
		return x - y, nil
	case "*":
		return x * y, nil
	case "/":
		return x / y, nil
	case "%":
		return x % y, nil
	case "&":
		return x & y, nil
	case "|":
		return x | y, nil
	case "^":
		return x ^ y, nil
	case "<<":
		return x << (y & 63), nil
	case ">>":
		return x >> (y & 63), nil
	case ",":
		return y, nil
	case "**":
		power := int64(1)
		for range min(y, 64) {
			power *= x
		}
		return power, nil
	}
	return 0, unmodelled("the operator " + operator)
}

func expr(c *Call) int {
	if len(c.Args) != 3 {
		return c.Unsure()
	}
	x, errX := strconv.ParseInt(c.Args[0], 10, 64)
	y, errY := strconv.ParseInt(c.Args[2], 10, 64)
	result, err := operate(x, c.Args[1], y)
	if errors.Join(errX, errY, err) != nil {
		return c.Unsure()
	}
	c.Print(strconv.FormatInt(result, 10) + "\n")
	return statusOf(result != 0)
}
