package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stopgate/agent/event"
	"stopgate/server/app/apptest"
	"stopgate/server/store/storetest"
)

func TestEachValueReachesItsColumn(t *testing.T) {
	a, c := start(t)
	other := apptest.Stop()
	other.Session, other.Project, other.Model = "before", "before", ""
	c.Ship(other)
	storetest.Exec(t, a.DB, `ALTER SEQUENCE sessions_id_seq RESTART 5000000000`)
	block, request := apptest.Block(), apptest.Request("m", event.Tokens{Input: 1, Output: 2, CacheRead: 3, CacheWrite5m: 4, CacheWrite1h: 5})
	block.Time = apptest.Now.Add(-1_234_567 * time.Microsecond).In(time.FixedZone("", 5*3600))
	block.Code, block.Attempt, block.Policy, block.Micros, block.Client = "é\t\\.\n", 7, 1_000_000_000, 600_000_000, "2.1.0"
	block.Findings = []event.Finding{{Rule: "a", Version: 8, Mode: event.Block}, {Rule: "b", Version: 9}}
	request.Request.Fast, request.Request.BlockedBy = true, "b"
	c.Ship(block, request, apptest.Result(block, event.ResultCaught))

	const origin = "received_at - time, wrong_clock, person_id, machine_id, session_id, project_id, model_id, raw IS NULL, "
	storetest.Expect(t, a.DB, `SELECT id = '`+block.ID+`', `+origin+`code = E'é\t\\.\n', verdict, action, attempt, policy, micros, client,
		rule_ids, rule_versions, modes = '{block,""}', stop_id, result FROM events WHERE action = 'blocked'`,
		`(t,00:00:01.234567,f,1,1,5000000000,3,2,t,t,unproven,blocked,7,1000000000,600000000,2.1.0,"{2,3}","{8,9}",t,,caught)`)
	storetest.Expect(t, a.DB, `SELECT stop_id = '`+block.ID+`', rule_ids = '{}', modes = '{}', raw::json->>'result' FROM events WHERE type = 'result'`, "(t,t,t,caught)")
	storetest.Expect(t, a.DB, `SELECT `+origin+`rule_id, fast, us, input, output, cache_read, cache_write_5m, cache_write_1h FROM requests`,
		"(00:00:00,f,1,1,5000000000,3,2,t,3,t,f,1,2,3,4,5)")
}

func TestRowsThatSpanMessagesArriveWhole(t *testing.T) {
	a, c := start(t)
	var events []string
	for i := range 100 {
		events = append(events, fmt.Sprintf(`{"id":"%032x","type":"new","note":%q}`, i, strings.Repeat("x", 150*i)))
	}
	c.ShipRaw(events...)
	storetest.Expect(t, a.DB, `SELECT count(*) FROM events WHERE raw::json->>'note' = repeat('x', 150 * (seq::int - 1))`, "(100)")
}
