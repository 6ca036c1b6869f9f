package browser_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"stopgate/agent/event"
	"stopgate/e2e/browser"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/store/storetest"
)

// figure is a JavaScript expression for the first figure of a page.
const figure = `document.querySelector(".figures dd")?.innerText`

func expectAt(t *testing.T, b *browser.Browser, want string) {
	t.Helper()
	if got := b.Location(); got != want {
		t.Errorf("the address is %s, want %s", got, want)
	}
}

func TestFiltersLiveInTheURLAndFollowTheReader(t *testing.T) {
	a := apptest.Start(t)
	tools, old := apptest.Block(), apptest.Stop()
	tools.Project, old.Project, old.Time = "tools", "tools", apptest.Now.AddDate(0, 0, -10)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Stop(), tools, old)
	b := signedIn(t, a, "dev@example.com", auth.Member)
	b.Await(figure + ` === "3"`)

	browser.Eval[bool](b, `document.getElementById("filter-project").focus(), true`)
	b.Press(kb.End)
	b.Await(figure + ` === "2" && document.activeElement.id === "filter-project" && document.querySelectorAll("canvas").length === 1`)
	expectAt(t, b, "/?project=tools")
	b.Fill("rule", "unproven-claim")
	b.Await(figure + ` === "1"`)
	browser.Eval[bool](b, "history.back(), true")
	b.Await(figure + ` === "2" && document.readyState === "complete"`)

	b.Follow("7d")
	b.Await(figure + ` === "1"`)
	b.Follow("100.0%") // The block rate.
	expectAt(t, b, "/blocks?days=7&project=tools&show=blocks")
	b.See("unproven-claim")
	b.Fill("show", "caught")
	b.See("No such blocks")
	b.Follow("Sessions")
	expectAt(t, b, "/sessions?days=7&project=tools")

	b.Click("Jun 4")
	b.Fill("from", "2026-05-31")
	b.Fill("to", "2026-05-31")
	b.Fill("tz", "Asia/Tokyo")
	b.Follow("Apply")
	expectAt(t, b, "/sessions?project=tools&from=2026-05-31&to=2026-05-31&tz=Asia%2FTokyo")
	b.See("May 31, 2026", "Asia/Tokyo")
	b.Await(figure + ` === "1"`)
}

func TestATabKeepsTheReadersPlaceOnAPhone(t *testing.T) {
	a := apptest.Start(t)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Block())
	b := signedIn(t, a, "dev@example.com", auth.Member)
	b.Resize(browser.Narrow)
	browser.Eval[bool](b, `document.getElementById("tab-cost").focus(), true`)
	b.Press(kb.Enter)
	b.Await(`document.querySelector("[data-chart]").ariaLabel === "Estimated cost over time" && document.querySelector("canvas") && document.activeElement.id === "tab-cost"`)
	b.Await(`(({top, bottom, right}) => top >= 0 && bottom <= innerHeight && right <= innerWidth)(document.activeElement.getBoundingClientRect())`)
	expectAt(t, b, "/?chart=cost")
}

func TestAReviewChangesARulesPrecision(t *testing.T) {
	a := apptest.Start(t)
	block := apptest.Block()
	a.Token("dev@example.com", auth.Ship).Ship(block, apptest.Result(block, event.ResultCaught))
	b := signedIn(t, a, "dev@example.com", auth.Member)
	b.Follow("Rules")
	b.Follow("Review")
	b.Follow("Jun 10, 12:00")
	b.See("a real defect")
	b.Follow("Wrong")
	b.See("Marked wrong by dev@example.com")
	b.Follow("Accepted risk")
	b.Follow("Rules")
	b.See("21%–100%")
}

func TestTheFeedShowsNewStopsUntilTheSessionEnds(t *testing.T) {
	a := apptest.Start(t)
	agent := a.Token("dev@example.com", auth.Ship)
	b := signedIn(t, a, "dev@example.com", auth.Member)
	b.See("No machine has reported yet")
	agent.Ship(apptest.Stop())
	b.Await(figure + ` === "1"`)
	agent.Ship(apptest.Block())
	b.Await(`document.querySelector("#feed").innerText.includes("blocked")`)
	storetest.Exec(t, a.DB, `DELETE FROM browser_sessions`)
	b.Await(`location.pathname === "` + auth.SignInPath + `"`)
}

func TestAnAdminOverridesAPriceAndRevokesAMachine(t *testing.T) {
	a := apptest.Start(t)
	a.Token("dev@example.com", auth.Ship).Ship(apptest.Request("m", event.Tokens{Output: 1_000_000}))
	b := signedIn(t, a, "lead@example.com", auth.Admin)
	b.Open("/usage")
	b.See("$15.00")
	b.Follow("Prices")
	b.Follow("Edit")
	b.Fill("output", "9")
	b.Follow("Save and reprice")
	b.Follow("Back to usage")
	b.See("$9.00")
	b.Follow("Machines")
	b.Follow("Revoke")
	b.See("revoked")
}
