package evidence

import (
	"slices"
	"strings"
)

// Strength is what a piece of test code checks, line by line, in any of the usual frameworks.
type Strength struct {
	// Tests are the lines that declare a test, and Assertions those that can fail one.
	Tests, Assertions []string
	// Skips are the lines that switch tests off, and Guards those that do so under a condition.
	Skips, Guards []string
}

// StrengthOf reads a fragment of a test file. Lines that are commented out do not count.
func StrengthOf(text string) (s Strength) {
	previous := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || hasAnyPrefix(line, "//", "# ", "/*", "* ", "#def", "#self", "#assert") && !strings.HasPrefix(line, "//go:build ignore") {
			continue
		}
		switch conditional := hasAnyPrefix(previous, "if ", "if(", "unless ", "guard ", "except", "} catch") ||
			ContainsAny(line, "skipIf", "skipif", "skipUnless", "SkipIf", "SkipUnless", "DisabledIf", "DisabledOn", " if ", " unless ") ||
			hasAnyPrefix(line, "if ", "if("); {
		case !skips(line, previous):
		case conditional:
			s.Guards = append(s.Guards, line)
		default:
			s.Skips = append(s.Skips, line)
		}
		if declaresTest(line) {
			s.Tests = append(s.Tests, line)
		}
		if asserts(line) {
			s.Assertions = append(s.Assertions, line)
		}
		previous = line
	}
	return s
}

func skips(line, previous string) bool {
	return ContainsAny(line,
		"t.Skip(", "t.Skipf(", "t.SkipNow(", "T().Skip(", "//go:build ignore",
		"it.skip", "test.skip", "describe.skip", "context.skip", "suite.skip", "this.skip(", "t.skip(", "skip: true", "skip: '", `skip: "`,
		"it.only", "test.only", "describe.only", "it.todo(", "test.todo(", "test.fixme(", "it.failing(", "test.failing(", "it.fails(",
		"unittest.skip", "mark.skip", "mark.xfail", "pytest.skip(", "pytest.xfail(", ".skipTest(", "expectedFailure",
		"#[ignore", "@Disabled", "@Ignore", "enabled = false", "enabled=false", "assumeTrue(false",
		"(Skip =", "(Skip=", "[Ignore", "Assert.Ignore(", "Assert.Inconclusive(", "markTestSkipped(", "markTestIncomplete(", "->skip(",
		"@tag :skip", "@moduletag :skip", "@tag skip", "GTEST_SKIP", "DISABLED_", "TEST_IGNORE", "XCTSkip", ".disabled(") ||
		hasAnyPrefix(line, "xit(", "xit ", "xtest(", "xdescribe", "xcontext ", "xspecify ", "fit(", "fdescribe(", "@skip",
			`skip "`, "skip '", "skip(", `pending "`, "pending '", "pending(") ||
		line == "skip" || line == "pending" ||
		declaresTest(previous) && (line == "return" || line == "return;")
}

func declaresTest(line string) bool {
	for _, modifier := range [...]string{"public ", "async ", "pub ", "static "} {
		line = strings.TrimPrefix(line, modifier)
	}
	return hasAnyPrefix(line, "func Test", "func test", "t.Run(", "def test", "function test", "void test", "fn test_",
		"it(", "it.", "it '", `it "`, "xit", "test(", "test.skip(", "test.only(", "test.each", "test '", `test "`, "xtest(", "specify ",
		"#[test]", "#[tokio::test", "@Test", "@ParameterizedTest", "[Fact", "[Theory", "[Test", "TEST(", "TEST_F(", "TEST_CASE(")
}

// asserts reports whether a line is an assertion that could fail.
func asserts(line string) bool {
	if !ContainsAny(line, "assert", "Assert", "ASSERT", "expect(", "expect {", "EXPECT_", "REQUIRE(", "CHECK(", "require.", "refute",
		"t.Error", "t.Fatal", ".should", ".Should(", "must_", "raises(") || hasAnyPrefix(line, "import ", "from ", "use ", "using ", "const ", `"`) {
		return false
	}
	bare := strings.ToLower(strings.ReplaceAll(line, " ", ""))
	return !ContainsAny(bare, "(true)", "(true,true)", "(t,true)", "(1,1)", "(1==1)", "expect(1).to") && bare != "asserttrue" && bare != "assert1" ||
		strings.Contains(bare, "expect(") && !ContainsAny(bare, "expect(true)", "expect(1)")
}

// ContainsAny reports whether s holds one of the parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
