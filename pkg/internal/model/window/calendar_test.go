package window

import (
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return moment
}

func calendar(t *testing.T, windows []api.Window, freezes ...api.Freeze) Calendar {
	t.Helper()
	c, err := New(windows, freezes)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func describe(c Closure, closed bool) string {
	if !closed {
		return "open"
	}
	return c.Opens.UTC().Format("2006-01-02 15:04 ") + c.Reason
}

func TestClosed(t *testing.T) {
	const outside = " outside the maintenance window"
	saturday := []api.Window{{Schedule: "0 2 * * SAT", Duration: "4h", TimeZone: "Europe/Rome"}}
	nightly := []api.Window{{Schedule: "30 2 * * *", Duration: "20m", TimeZone: "Europe/Rome"}}
	yearEnd := api.Freeze{From: "2027-12-20", Until: "2028-01-03", Reason: "year end"}
	noMidnight := api.Freeze{From: "2018-11-03", Until: "2018-11-03", TimeZone: "America/Sao_Paulo"}
	for name, c := range map[string]struct {
		calendar  Calendar
		now, want string
	}{
		"zero":                 {Calendar{}, "2027-01-01 00:00", "open"},
		"before":               {calendar(t, saturday), "2027-01-02 00:59", "2027-01-02 01:00" + outside},
		"at the opening":       {calendar(t, saturday), "2027-01-02 01:00", "open"},
		"at the end":           {calendar(t, saturday), "2027-01-02 05:00", "2027-01-09 01:00" + outside},
		"earliest of two":      {calendar(t, append(saturday, nightly...)), "2027-01-02 05:00", "2027-01-03 01:30" + outside},
		"skipped hour":         {calendar(t, nightly), "2027-03-27 12:00", "2027-03-28 01:00" + outside},
		"in the moved opening": {calendar(t, nightly), "2027-03-28 01:19", "open"},
		"repeated hour, first": {calendar(t, nightly), "2027-10-31 00:35", "open"},
		"repeated hour, again": {calendar(t, nightly), "2027-10-31 01:35", "2027-11-01 01:30" + outside},
		"first frozen day":     {calendar(t, nil, yearEnd), "2027-12-20 00:00", "2028-01-04 00:00 frozen: year end"},
		"last frozen day":      {calendar(t, saturday, yearEnd), "2028-01-03 23:59", "2028-01-08 01:00 frozen: year end"},
		"freeze ahead":         {calendar(t, saturday, yearEnd), "2027-12-19 12:00", "2028-01-08 01:00" + outside},
		"freezes that touch":   {calendar(t, nil, api.Freeze{From: "2028-01-04", Until: "2028-01-04"}, yearEnd), "2028-01-01 00:00", "2028-01-05 00:00 frozen: year end"},
		"day with no midnight": {calendar(t, nil, noMidnight), "2018-11-04 02:30", "2018-11-04 03:00 frozen"},
	} {
		if got := describe(c.calendar.Closed(at(t, c.now))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADailyWindowOpensOnceADay(t *testing.T) {
	for _, zone := range []string{"Europe/Rome", "America/New_York", "Australia/Lord_Howe", "America/Santiago"} {
		for _, schedule := range []string{"0 0 * * *", "45 1 * * *", "15 2 * * *", "30 23 * * *"} {
			c := calendar(t, []api.Window{{Schedule: schedule, Duration: "5m", TimeZone: zone}})
			start := at(t, "2040-01-01 12:01")
			openings := 0
			for now := start; ; openings++ {
				closure, closed := c.Closed(now)
				if _, still := c.Closed(closure.Opens); !closed || still {
					t.Fatalf("%s in %s: closed at %s is %t, and at %s is %t", schedule, zone, now, closed, closure.Opens, still)
				}
				now = closure.Opens.Add(5 * time.Minute)
				if now.After(start.AddDate(1, 0, 0)) {
					break
				}
			}
			if openings != 366 {
				t.Errorf("%s in %s opens %d times in 2040", schedule, zone, openings)
			}
		}
	}
}

func TestClosedForUnit(t *testing.T) {
	c := calendar(t, []api.Window{
		{Schedule: "0 2 * * *", Duration: "1h"},
		{Schedule: "0 22 * * *", Duration: "2h", Units: "tenant=radio"},
	}, api.Freeze{From: "2027-06-02", Until: "2027-06-02"})
	for _, each := range []struct{ tenant, now, want string }{
		{"radio", "2027-06-01 02:30", "2027-06-01 22:00"},
		{"radio", "2027-06-01 23:00", "open"},
		{"radio", "2027-06-02 23:00", "2027-06-03 22:00 frozen"},
		{"core", "2027-06-01 02:30", "open"},
		{"core", "2027-06-01 23:00", "2027-06-03 02:00"},
	} {
		if got := describe(c.ClosedForUnit(at(t, each.now), map[string]string{"tenant": each.tenant})); !strings.HasPrefix(got, each.want) {
			t.Errorf("%v: got %q", each, got)
		}
	}
	onlyUnits := calendar(t, []api.Window{{Schedule: "0 22 * * *", Duration: "2h", Units: "tenant=radio"}})
	if _, closed := onlyUnits.Closed(at(t, "2027-06-01 12:00")); closed {
		t.Error("a window for units held back a hop")
	}
}

func TestNewReportsEveryFault(t *testing.T) {
	_, err := New([]api.Window{
		{Schedule: "TZ=UTC", Duration: "1d", TimeZone: "Local", Units: "a in"},
		{Schedule: "@every 1h", Duration: "0s"}, {Schedule: "0 0 30 2 *", Duration: "1h"}, {Schedule: "0 2 * *", Duration: "1h"},
	}, []api.Freeze{{From: "20.12.2027", Until: "2028-01-03"}, {From: "2027-12-20", Until: "2027-01-03"}})
	for _, want := range []string{"names a time zone", `"1d"`, `"Local"`, "label selector", "no fixed times", `"0s"`, "never comes", "5 fields", "not a day", "is before"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}
