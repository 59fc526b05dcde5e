package reads

import (
	"fmt"
	"slices"
	"testing"
)

func TestUnread(t *testing.T) {
	leaves := []Path{{"a", "x"}, {"a", "y"}, {"b"}}
	const helpers = `{{ define "x" }}{{ .Values.a.x }}{{ end }}{{ define "of" }}{{ .v.y }}{{ include "x" .top }}{{ end }}` +
		`{{ define "deep" }}{{ include "deep" .more }}{{ end }}`
	for text, want := range map[string]string{
		``:                                "[a.x a.y b]",
		`{{/* .Values.b */}} .Values.b`:   "[a.x a.y b]",
		`{{ .Values.a.x }}`:               "[a.y b]",
		`{{ toYaml .Values.a }}`:          "[b]",
		`{{ toYaml .Values }}`:            "[]",
		`{{ toJson $ }}`:                  "[]",
		`{{ if .Values.a }}{{ end }}`:     "[a.x a.y b]",
		`{{ if not .Values.b }}{{ end }}`: "[a.x a.y]",
		`{{ with .Values.a }}{{ .y }}{{ $.Values.b }}{{ end }}`:                                      "[a.x]",
		`{{ range $k, $v := .Values.a }}{{ $k }}{{ end }}`:                                           "[b]",
		`{{ $v := .Values.b }}{{ if 1 }}{{ $v = .Values.a }}{{ end }}{{ $v.x }}`:                     "[a.y]",
		`{{ (.Values.a | default dict).x }}`:                                                         "[a.y b]",
		`{{ index .Values "a" "y" }}{{ hasKey .Values "b" }}`:                                        "[a.x]",
		`{{ dig "a" "x" "" .Values.AsMap }}`:                                                         "[a.y b]",
		`{{ index .Values.a .Release.Name }}`:                                                        "[b]",
		`{{ range list "b" }}{{ index $.Values . }}{{ end }}`:                                        "[a.x a.y]",
		`{{ pick .Values "b" | toJson }}`:                                                            "[a.x a.y]",
		`{{ template "x" . }}`:                                                                       "[a.y b]",
		`{{ include "of" (dict "v" .Values.a "top" $) }}`:                                            "[b]",
		`{{ include (print .Chart.Name "x") . }}`:                                                    "[a.y b]",
		`{{ include "deep" .Values.b }}`:                                                             "[a.x a.y]",
		`{{ $m := dict }}{{ $_ := merge $m .Values.a }}{{ $m.x }}`:                                   "[a.y b]",
		`{{ $_ := set $ "Values" (mergeOverwrite (dict) $.Values) }}{{ .Values.b }}`:                 "[a.x a.y]",
		`{{ $_ := set .Values.c "k" .Values.a }}{{ .Values.c.k.x }}`:                                 "[a.y b]",
		`{{ $_ := merge .Values.c .Values.a }}{{ toYaml .Values.c }}`:                                "[b]",
		`{{ $m := dict }}{{ $_ := set $m "k" (omit .Values.a "z") }}{{ range $m }}{{ .y }}{{ end }}`: "[a.x b]",
		`{{ tpl "{{ .Values.b }}" . }}`:                                                              "[a.x a.y]",
	} {
		result, _ := Parse(map[string]string{"t": text, "_helpers": helpers}).Reads(Query{Names: []string{"t"}})
		if got := fmt.Sprint(result.Unread(leaves)); got != want {
			t.Errorf("%s leaves %s unread, want %s", text, got, want)
		}
	}
}

func TestWhatBearsOnALine(t *testing.T) {
	program := Parse(map[string]string{"t": `k: {{ .Values.printed }}
{{ $v := len .Values.assigned }}
{{ if .Values.guard }}
k: {{ .Values.inside }}
{{ fail .Values.own }}
{{ end }}
k: {{ .Values.later }}`})
	result, _ := program.Reads(Query{Names: []string{"t"}, Line: 5})
	if got := fmt.Sprint(result.Unread([]Path{{"printed"}, {"assigned"}, {"guard"}, {"inside"}, {"own"}, {"later"}})); got != "[printed inside later]" {
		t.Error(got)
	}
}

func TestFiles(t *testing.T) {
	if got := OfFiles(`{{ $all := .Files }}{{ $all.Get "a" }}`).Files; !slices.Equal(got, []string{Any}) {
		t.Error(got)
	}
	result := OfFiles(`{{ .Files.Get "a" }}{{ $.Files.Glob "b/*" }}{{ .Files.Get (printf "c/%s.yaml" .Values.env) }}{{ .Values.useFiles }}`)
	if got := fmt.Sprint(result.Files, result.Computed); got != "[a b/* c/*.yaml] [c/*.yaml]" {
		t.Error(got)
	}
}
