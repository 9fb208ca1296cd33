package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// statements translates a function's statements, with their comments.
type statements struct {
	assignments
	// commented is the position up to which comments have been copied.
	commented token.Pos
	// exits are the loops and switches around the statement, outermost first.
	exits []*exit
}

// exit is what break and continue can name.
type exit struct {
	goLabel string
	isLoop  bool
	// label is set once the output needs one.
	label string
}

func (s *statements) list(list []ast.Stmt, end token.Pos) {
	for _, statement := range list {
		switch statement.(type) {
		case *ast.AssignStmt, *ast.ExprStmt, *ast.IncDecStmt, *ast.ReturnStmt, *ast.BranchStmt, *ast.DeclStmt:
			// A comment at the end of the line goes above it.
			file := s.files.File(statement.End())
			s.comments(min(file.LineStart(min(file.Line(statement.End())+1, file.LineCount()))-1, end))
		}
		s.comments(statement.Pos())
		s.statement(statement, "")
	}
	s.comments(end)
}

func (s *statements) comments(before token.Pos) {
	for _, group := range s.pkg.comments {
		if group.Pos() >= s.commented && group.Pos() < before {
			for _, line := range commentLines(group) {
				s.line("// %s", line)
			}
		}
	}
	s.commented = max(s.commented, before)
}

func (s *statements) braced(b *ast.BlockStmt) string {
	return braces(filled(s.block(func() { s.list(b.List, b.End()) })))
}

func (s *statements) statement(statement ast.Stmt, label string) {
	switch n := statement.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		s.line("%s", s.braced(n))
	case *ast.LabeledStmt:
		s.statement(n.Stmt, n.Label.Name)
	case *ast.DeclStmt:
		s.declaration(n.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		checkOrder(s.body, nil, n.X)
		s.line("%s;", s.stored(n.X))
	case *ast.IncDecStmt:
		s.update(n.X, map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[n.Tok], nil)
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
			s.assign(n.Lhs, n.Rhs)
		} else {
			s.update(n.Lhs[0], n.Tok-token.ADD_ASSIGN+token.ADD, n.Rhs[0])
		}
	case *ast.ReturnStmt:
		s.line("%s", s.results(n))
	case *ast.BranchStmt:
		s.branch(n)
	case *ast.IfStmt:
		s.statement(n.Init, "")
		s.line("%s", s.ifElse(n))
	case *ast.SwitchStmt:
		s.statement(n.Init, "")
		s.breakable(&exit{goLabel: label}, func() string { return s.cases(n) })
	case *ast.ForStmt:
		s.breakable(&exit{goLabel: label, isLoop: true}, func() string { return loops{s}.counted(n) })
	case *ast.RangeStmt:
		s.breakable(&exit{goLabel: label, isLoop: true}, func() string { return loops{s}.ranged(n) })
	case *ast.DeferStmt:
		s.refuse(n, "a rule cannot defer: make the call before each return")
	case *ast.TypeSwitchStmt:
		s.refuse(n, "a rule cannot switch on a type: switch on an enum")
	default:
		s.refuse(n, "a rule cannot use goroutines or channels: call the function")
	}
}

func (s *statements) condition(e ast.Expr) code {
	checkOrder(s.body, nil, e)
	return s.value(e).code
}

func (s *statements) ifElse(n *ast.IfStmt) string {
	text := fmt.Sprintf("if (%s) %s", s.condition(n.Cond), s.braced(n.Body))
	switch other := n.Else.(type) {
	case *ast.BlockStmt:
		return text + " else " + s.braced(other)
	case *ast.IfStmt:
		if other.Init == nil {
			return text + " else " + s.ifElse(other)
		}
		return text + " else " + braces(s.block(func() { s.statement(other, "") }))
	}
	return text
}

// breakable writes a loop or a switch, with a label if something inside needs one.
func (s *statements) breakable(e *exit, write func() string) {
	s.exits = append(s.exits, e)
	text := write()
	s.exits = s.exits[:len(s.exits)-1]
	switch {
	case e.label != "" && e.isLoop:
		s.line("%s: %s", e.label, text)
	case e.label != "":
		s.line("%s: %s", e.label, braces([]string{text}))
	case text != "":
		s.line("%s", text)
	}
}

func (s *statements) branch(n *ast.BranchStmt) {
	if n.Tok == token.GOTO {
		s.refuse(n, "a rule cannot use goto: use a loop, with a label on break or continue")
		return
	}
	innermostLoop := true
	for depth, e := range slices.Backward(s.exits) {
		if n.Label != nil && n.Label.Name != e.goLabel || n.Tok == token.CONTINUE && !e.isLoop {
			innermostLoop = innermostLoop && !e.isLoop
			continue
		}
		if e.isLoop && innermostLoop {
			s.line("%s;", n.Tok)
			return
		}
		if e.label = e.goLabel; e.label == "" || slices.Contains(reservedValues, e.label) {
			e.label = fmt.Sprint("cases$", depth+1)
		}
		s.line("%s %s;", n.Tok, e.label)
		return
	}
}

// cases translates a switch to a chain of ifs, since Go's cases need not be constants and do not fall through.
func (s *statements) cases(n *ast.SwitchStmt) string {
	var tag value
	if n.Tag != nil {
		checkOrder(s.body, nil, n.Tag)
		if tag = s.stored(n.Tag); !s.isSettled(n.Tag) {
			tag.code = s.temporary("tag", s.kept(n.Tag, tag))
		}
	}
	var chain []string
	otherwise := ""
	for i, statement := range n.Body.List {
		clause := statement.(*ast.CaseClause)
		var test code
		for j, e := range clause.List {
			var match code
			if n.Tag == nil {
				match = s.condition(e)
			} else {
				checkOrder(s.body, nil, e)
				match = s.compare(tag, token.EQL, e)
			}
			if j > 0 {
				match = infix(test, "||", match)
			}
			test = match
		}
		lines := s.block(func() { s.clause(n.Body.List[i:]) })
		if clause.List == nil && len(lines) > 0 {
			otherwise = braces(lines)
		} else if clause.List != nil {
			chain = append(chain, fmt.Sprintf("if (%s) %s", test, braces(filled(lines))))
		}
	}
	if otherwise != "" {
		chain = append(chain, otherwise)
	}
	return strings.Join(chain, " else ")
}

// clause writes the first of clauses, and those that it falls through to.
func (s *statements) clause(clauses []ast.Stmt) {
	list := clauses[0].(*ast.CaseClause).Body
	if len(list) > 0 {
		if last, ok := list[len(list)-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
			s.list(list[:len(list)-1], last.Pos())
			s.clause(clauses[1:])
			return
		}
	}
	s.list(list, clauses[0].End())
}
