package ingest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/ingest"
	"stopgate/server/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// raw returns a new event with more fields, which replace the usual ones.
func raw(fields string) string {
	return fmt.Sprintf(`{"id":%q,"type":"stop","time":"2026-06-10T12:00:00Z",%s}`, event.NewID(apptest.Now), fields)
}

func TestOneBadEventNeverCostsItsBatch(t *testing.T) {
	a := apptest.Start(t)
	c := a.Token("dev@example.com", auth.Ship)
	cases := map[string]string{
		`null`: "malformed", `[]`: "malformed", `7`: "malformed", `{}`: "missing_field",
		raw(`"id":"short"`):                                       "missing_field",
		raw(`"type":"request"`):                                   "missing_field",
		raw(`"type":"plan"`):                                      "missing_field",
		raw(`"type":"handoff","handoff":null`):                    "missing_field",
		raw(`"type":"result","result":"proved"`):                  "missing_field",
		raw(`"time":"yesterday"`):                                 "malformed",
		raw(`"attempt":"one"`):                                    "malformed",
		raw(`"project":"a\u0000b"`):                               "malformed",
		raw(`"findings":[{"rule":"\u0000"}]`):                     "malformed",
		raw("\"note\":\"\xff\""):                                  "malformed",
		raw(`"attempt":99999999999`):                              "out_of_range",
		raw(`"type":"request","request":{"input":-1}`):            "out_of_range",
		raw(`"type":"request","request":{"output":999999999999}`): "out_of_range",
	}
	cases[raw(`"project":"`+strings.Repeat("p", event.MaxProjectBytes+1)+`"`)] = "too_large"
	cases[raw(`"note":"`+strings.Repeat("n", event.MaxEventBytes)+`"`)] = "too_large"
	cases[raw(`"note":`+strings.Repeat("[", ingest.MaxNesting)+strings.Repeat("]", ingest.MaxNesting))] = "too_large"
	cases[raw(`"note":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000))] = "too_large"
	for _, notJSON := range []string{raw(`"note":tru`), raw(`"note":NaN`), raw("\"note\":\"a\nb\""), raw(`"note":1`) + " 7", ""} {
		cases[notJSON] = "malformed"
	}
	for bad, reason := range cases {
		ack := c.ShipRaw(c.Encode(apptest.Stop()), bad, c.Encode(apptest.Stop()))
		if ack.Accepted != 2 || len(ack.Refused) != 1 || ack.Refused[0].Index != 1 || !strings.HasPrefix(ack.Refused[0].Reason, reason) {
			t.Errorf("%.200s: got %+v, want it alone refused as %s", bad, ack, reason)
		}
	}
	storetest.Expect(t, a.DB, `SELECT count(*) FROM events`, fmt.Sprintf("(%d)", 2*len(cases)))
	storetest.Expect(t, a.DB, `SELECT sum(total) FROM metric_counts WHERE metric = 'refused'`, fmt.Sprintf("(%d)", len(cases)))
}

func TestWhatANewerAgentSendsIsKept(t *testing.T) {
	a := apptest.Start(t)
	events := []string{
		raw(`"type":"review","result":{"score":1e999},"request":7`),
		raw(`"mood":"\u0000\ud800"`),
		raw(`"findings":[{"rule":"new-rule","mode":"block","weight":2}]`),
		raw(`"micros":-5`),
		raw(`"type":"request","request":{"input":1,"audio":9}`),
		raw(`"source":"a field that stops do not have today"`),
		raw(`"type":"request","request":{"input":0},"client":"3.0"`),
		raw(`"verdict":"doubtful","action":"deferred"`),
	}
	if ack := a.Token("dev@example.com", auth.Ship).ShipRaw(events...); ack.Accepted != len(events) {
		t.Fatalf("got %+v, want all accepted", ack)
	}
	for _, sent := range events[:len(events)-1] {
		storetest.Expect(t, a.DB, `SELECT count(*) FROM (SELECT raw FROM events UNION SELECT raw FROM requests) u WHERE raw = $q$`+sent+`$q$`, "(1)")
	}
	storetest.Expect(t, a.DB, `SELECT verdict, action FROM events WHERE raw IS NULL`, "(doubtful,deferred)")
	storetest.Expect(t, a.DB, `SELECT stops, allowed, first_claims, input FROM stops_team, tokens_team`, "(5,0,0,1)")
}

func TestANewerAgentsHeaderIsKept(t *testing.T) {
	a := apptest.Start(t)
	c := a.Token("dev@example.com", auth.Ship)
	body := fmt.Sprintf(`{"events":[%s],"sent":7,"hint":[],"machine":{"id":%q,"os":"linux","policy":"v2","cores":8}}`, raw(`"attempt":0`), c.Machine.ID)
	c.Do(http.MethodPost, event.EventsPath, body).Want(http.StatusOK).Has(`"accepted":1`)
	storetest.Expect(t, a.DB, `SELECT os, extra = '{"cores":8,"policy":"v2"}' FROM machines`, "(linux,t)")
}

func TestAWrongClockIsFlaggedAndCorrected(t *testing.T) {
	a := apptest.Start(t)
	c := a.Token("dev@example.com", auth.Ship)
	const day = 24 * time.Hour
	for _, tc := range []struct {
		clock, event time.Duration // from the server's time
		want         string
	}{
		{0, -90 * day, `(f,"90 days",)`},
		{-59 * time.Minute, -time.Hour, "(f,01:00:00,)"},
		{-90 * day, -91 * day, `(t,"1 day",2026-03-11T12:00:00Z)`},
		{2 * time.Hour, 30 * time.Minute, "(t,01:30:00,2026-06-10T12:30:00Z)"},
		{-90 * day, -day, `(f,"1 day",)`},
		{0, 2 * time.Hour, "(t,00:00:00,2026-06-10T14:00:00Z)"},
		{0, -9000 * day, "(t,00:00:00,2001-10-19T12:00:00Z)"},
	} {
		stop := apptest.Stop()
		stop.Time = apptest.Now.Add(tc.event)
		batch := event.Batch{Sent: apptest.Now.Add(tc.clock), Machine: c.Machine, Events: []json.RawMessage{[]byte(c.Encode(stop))}}
		c.Do(http.MethodPost, event.EventsPath, c.Encode(batch)).Want(http.StatusOK)
		storetest.Expect(t, a.DB, `SELECT wrong_clock, received_at - time, raw::json->>'time' FROM events WHERE id = '`+stop.ID+`'`, tc.want)
	}
	storetest.Expect(t, a.DB, `SELECT sum(stops), sum(wrong_clock) FROM machine_counts`, "(7,4)")
}

func TestAPauseKeepsItsLengthOnAWrongClockAndCountsOnceIfEndedEarly(t *testing.T) {
	a := apptest.Start(t)
	c, clock := a.Token("dev@example.com", auth.Ship), apptest.Now.AddDate(0, 0, 3)
	pause, off := apptest.Event(event.TypePause), apptest.Event(event.TypePause)
	pause.Time, pause.Until, off.Time, off.Until = clock.Add(-10*time.Minute), clock.Add(time.Hour), clock, clock
	// The pause is sent again after its end, which must not bring it back.
	for _, step := range []struct {
		event.Event
		left string
	}{{pause, "(01:00:00)"}, {off, "(00:00:00)"}, {pause, "(00:00:00)"}} {
		batch := event.Batch{Sent: clock, Machine: c.Machine, Events: []json.RawMessage{[]byte(c.Encode(step.Event))}}
		c.Do(http.MethodPost, event.EventsPath, c.Encode(batch)).Want(http.StatusOK)
		storetest.Expect(t, a.DB, `SELECT paused_until - last_seen FROM machines`, step.left)
	}
	storetest.Expect(t, a.DB, `SELECT code FROM events ORDER BY seq`, `("") (resumed)`)
	storetest.Expect(t, a.DB, `SELECT events, pauses FROM machine_counts`, "(2,1)")
}

func TestRefusalsStayShortEnoughForAnAgentToRead(t *testing.T) {
	c := apptest.Start(t).Token("dev@example.com", auth.Ship)
	ack := c.ShipRaw(raw(`"time":"` + strings.Repeat("<", 10_000) + `"`))
	if size := len(c.Encode(ack.Refused[0])) * event.MaxBatchEvents; size > 4<<20 {
		t.Errorf("a batch of such refusals has %d bytes: %s", size, ack.Refused[0].Reason)
	}
}

func TestTimesAtTheEdgesAreStored(t *testing.T) {
	c := apptest.Start(t).Token("dev@example.com", auth.Ship)
	for _, when := range []string{"0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"} {
		if ack := c.ShipRaw(raw(fmt.Sprintf(`"type":"pause","time":%q,"until":%[1]q`, when))); ack.Accepted != 1 {
			t.Errorf("%s: got %+v, want it accepted", when, ack)
		}
	}
}

func packed(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal("gzip failed:", err)
	}
	return out.String()
}

func TestWholeBatches(t *testing.T) {
	c := apptest.Start(t).Token("dev@example.com", auth.Ship)
	good := c.Batch(c.Encode(apptest.Stop()))
	for _, tc := range []struct {
		encoding, body string
		status         int
		want           string
	}{
		{"", good + "\n", 200, `"batch":"batch","accepted":1`},
		{"", c.Encode(event.Batch{Machine: c.Machine}), 200, `"accepted":0`},
		{"gzip", packed(t, good), 200, `"accepted":1`},
		{"gzip", good, 400, "bad_batch"},
		{"br", good, 415, "bad_encoding"},
		{"", "", 400, "bad_batch"},
		{"", "{}", 400, "machine.id"},
		{"", good[:len(good)-1], 400, "bad_batch"},
		{"", good + good, 400, "bad_batch"},
		{"", c.Batch(slices.Repeat([]string{"{}"}, event.MaxBatchEvents+1)...), 413, "too_large"},
		{"", c.Batch(slices.Repeat([]string{raw(`"findings":[` + strings.Repeat("{},", 999) + `{}]`)}, ingest.MaxBatchFindings/1000+1)...), 413, "findings"},
		{"", `{"note":"` + strings.Repeat("n", ingest.MaxHeaderBytes) + `",` + good[1:], 400, "must fit"},
		{"", `{"events":[],` + good[1:], 400, "twice"},
		{"gzip", packed(t, good+strings.Repeat(" ", event.MaxBatchBytes)), 413, "too_large"},
	} {
		c.Header.Set("Content-Encoding", tc.encoding)
		c.Do(http.MethodPost, event.EventsPath, tc.body).Want(tc.status).Has(`"service":"stopgate"`, tc.want)
	}
}

func TestHelloNamesTheUser(t *testing.T) {
	apptest.Start(t).Token("Dev@Example.com", auth.Ship).Get(event.HelloPath).Want(200).Has(`"service":"stopgate"`, `"user":"dev@example.com"`)
}
