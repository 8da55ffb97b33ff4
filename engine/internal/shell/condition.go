package shell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// condition is [[ ]] or (( )).
func (t *Turn) condition(p *process, node syntax.Node) error {
	e, holds := t.expander(p), false
	if clause, isTest := node.(*syntax.TestClause); isTest {
		holds = e.holds(clause.X)
	} else {
		holds = e.calculate(node.(*syntax.ArithmCmd).X) != 0
	}
	p.captures, p.status, p.guessed = nil, statusOf(holds || e.guessed), e.guessed
	return e.err
}

func (e *expander) holds(expression syntax.TestExpr) bool {
	switch node := expression.(type) {
	case *syntax.Word:
		return e.text(node) != ""
	case *syntax.ParenTest:
		return e.holds(node.X)
	case *syntax.UnaryTest:
		if word, isWord := node.X.(*syntax.Word); isWord && node.Op != syntax.TsNot {
			return e.check(node.Op.String(), e.text(word))
		}
		return !e.holds(node.X)
	case *syntax.BinaryTest:
		return e.holdsBetween(node)
	}
	return false
}

func (e *expander) holdsBetween(node *syntax.BinaryTest) bool {
	x, _ := node.X.(*syntax.Word)
	y, _ := node.Y.(*syntax.Word)
	switch operator := node.Op.String(); operator {
	case "&&":
		return e.holds(node.X) && e.holds(node.Y)
	case "||":
		return e.holds(node.X) || e.holds(node.Y)
	case "=", "==", "!=":
		return e.turn.matches(e.pattern(y), e.text(x)) == (operator != "!=")
	case "=~":
		subject := e.text(x)
		wanted, err := e.turn.regexp(e.quoting(y, regexp.QuoteMeta), len(subject))
		if e.fail(err); err != nil {
			return false
		}
		groups := wanted.FindStringSubmatch(subject)
		e.fail(e.turn.set(e.process, "BASH_REMATCH", variable{values: groups, guessed: e.guessed}))
		return groups != nil
	case "<", ">":
		return e.relate(e.text(x), operator, e.text(y))
	default:
		return e.relate(strconv.FormatInt(e.number(e.text(x)), 10), operator, strconv.FormatInt(e.number(e.text(y)), 10))
	}
}

// bigRepeat matches the counts that make a short regular expression costly.
var bigRepeat = regexp.MustCompile(`\{\d*,?\d{3,}|\{\d{3,}|\}\)+\{`)

// regexp compiles an expression that will be used on so many bytes.
func (t *Turn) regexp(expression string, bytes int) (*regexp.Regexp, error) {
	cost := (len(expression) + 100*strings.Count(expression, "{")) * (bytes + 64) / (4 * bytesPerWork)
	if cost <= 20*workPerTurn && !bigRepeat.MatchString(expression) {
		t.Work += 8 + cost
		if compiled, err := regexp.Compile(expression); err == nil {
			return compiled, nil
		}
	}
	return nil, unmodelled("this regular expression")
}

func (e *expander) check(operator, operand string) bool {
	switch operator {
	case "-z", "-n":
		return (operand == "") == (operator == "-z")
	case "-e", "-a", "-f", "-d", "-s", "-r", "-w", "-x":
	default:
		e.fail(unmodelled("test " + operator))
		return false
	}
	f, err := e.turn.system.Stat(e.process.resolve(operand))
	switch {
	case operand == "":
		return false
	case errors.Is(err, ErrUnknown):
		e.turn.system.Assume(e.process.job, e.process.resolve(operand))
		e.guessed = true
	case operator == "-f", operator == "-d":
		return err == nil && f.Directory == (operator == "-d")
	case operator == "-s":
		return err == nil && (f.Directory || f.Size() > 0)
	}
	return err == nil
}

var relations = []string{"=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"}

func (e *expander) relate(x, operator, y string) bool {
	if !slices.Contains(relations, operator) {
		e.fail(unmodelled("test " + operator))
		return false
	}
	numbers := [2]int64{int64(strings.Compare(x, y))}
	if operator[0] == '-' {
		for i, text := range []string{x, y} {
			var err error
			if numbers[i], err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); err != nil {
				e.fail(fmt.Errorf("%s: bad number", text))
			}
		}
	} else if operator == "=" {
		operator = "=="
	}
	holds, _ := compare(numbers[0], operator, numbers[1])
	return holds
}

func test(c *Call) int {
	args := c.Args
	if c.Name == "[" {
		if len(args) == 0 || args[len(args)-1] != "]" {
			return c.Fail(2, "missing ]")
		}
		args = args[:len(args)-1]
	}
	e := c.turn.expander(c.process)
	holds := e.testWords(args)
	c.process.guessed = c.process.guessed || e.guessed
	if _, is := errors.AsType[unmodelled](e.err); is {
		return c.Unsure()
	} else if e.err != nil && !c.process.guessed {
		return c.Fail(2, "%v", e.err)
	}
	return statusOf(holds)
}

func (e *expander) testWords(args []string) bool {
	const most = 64
	switch {
	case len(args) > most:
		e.fail(unmodelled("test"))
		return false
	case len(args) <= 1:
		return first(args) != ""
	case len(args) == 3 && slices.Contains(relations, args[1]):
		return e.relate(args[0], args[1], args[2])
	case slices.Contains(args, "(") && len(args) > 2:
		e.fail(unmodelled("test"))
		return false
	}
	if at := slices.Index(args[1:], "-o") + 1; at > 0 {
		return e.testWords(args[:at]) || e.testWords(args[at+1:])
	}
	if at := slices.Index(args[1:], "-a") + 1; at > 0 {
		return e.testWords(args[:at]) && e.testWords(args[at+1:])
	}
	switch {
	case args[0] == "!":
		return !e.testWords(args[1:])
	case len(args) == 2 && len(args[0]) == 2 && args[0][0] == '-':
		return e.check(args[0], args[1])
	case len(args) == 3 && strings.HasPrefix(args[1], "-"):
		return e.relate(args[0], args[1], args[2])
	}
	e.fail(fmt.Errorf("%s: unknown operand", args[1]))
	return false
}
