package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// message is an event with all that a receiver needs to know. A generic receiver gets it as JSON.
type message struct {
	ID           string    `json:"id"`
	Event        string    `json:"event"`
	Time         time.Time `json:"time"`
	Cluster      string    `json:"cluster"`
	Installation string    `json:"installation"`
	Product      string    `json:"product"`
	Version      string    `json:"version"`
	Target       string    `json:"target"`
	Commit       string    `json:"commit"`
	Message      string    `json:"message"`
	Command      string    `json:"command"`
	// hop is the kind of hop that has started or finished.
	hop string
}

func messageOf(installation *api.Installation, e api.Event) message {
	return message{
		ID: fmt.Sprintf("%s/%d", installation.UID, e.Number), Event: e.Kind, Time: e.Time.UTC(),
		Cluster: installation.Status.Outbox.Cluster, Installation: installation.Name, Product: installation.Spec.Product,
		Version: e.Version, Target: e.Target, Commit: e.Commit, Message: e.Message, Command: e.Command, hop: e.Hop,
	}
}

var headlines = map[string]string{
	"approval": "waits for an approval", "started": "has started a hop", "finished": "has finished a hop", "failed": "has failed",
	"blocked": "is blocked", "degraded": "is degraded", "recovered": "has recovered",
}

func (m message) headline() string {
	if m.hop == "rollback" || m.hop == "uninstall" {
		return "has " + m.Event + " its " + m.hop
	}
	return headlines[m.Event]
}

// linkBreaker inserts a zero-width space into text that a chat would read as a mention or a link.
var linkBreaker = strings.NewReplacer("@", "@\u200b", "://", ":\u200b//",
	"www.", "www\u200b.", "](", "]\u200b(", "<", "<\u200b", "{{", "{\u200b{")

// paragraphs returns the title, the text, the command if there is one, and the details.
func (m message) paragraphs() []string {
	details := fmt.Sprintf("version %s, target %s, commit %.8s, event %s",
		cmp.Or(m.Version, "none"), cmp.Or(m.Target, "none"), cmp.Or(m.Commit, "none"), m.ID)
	all := []string{fmt.Sprintf("%s on %s %s", m.Installation, m.Cluster, m.headline()), m.Message, m.Command, details}
	for i := range all {
		all[i] = linkBreaker.Replace(terminal.Text(all[i]))
	}
	return slices.DeleteFunc(all, func(text string) bool { return text == "" })
}

// body returns what to send to a kind of receiver.
func (m message) body(kind string) ([]byte, error) {
	switch kind {
	case catalog.Slack:
		return json.Marshal(slackMessage(m.paragraphs()))
	case catalog.Teams:
		return json.Marshal(teamsMessage(m.paragraphs()))
	}
	return json.Marshal(m)
}

type node = map[string]any

// slackSection is the most characters that Slack takes in the text of a section.
const slackSection = 3000

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slackMessage is for an incoming webhook. Slack reads no markup in plain_text.
func slackMessage(paragraphs []string) node {
	var blocks []node
	for _, text := range paragraphs {
		for len(slackEscapes.Replace(text)) > slackSection {
			text = strings.ToValidUTF8(text[:len(text)*9/10], "")
		}
		blocks = append(blocks, node{
			"type": "section",
			"text": node{"type": "plain_text", "text": slackEscapes.Replace(text), "emoji": false},
		})
	}
	return node{"text": slackEscapes.Replace(paragraphs[0]), "mrkdwn": false, "unfurl_links": false, "blocks": blocks}
}

// teamsMessage is an Adaptive Card, as a workflow's webhook takes it. A TextRun, unlike a TextBlock, is not read as markdown.
func teamsMessage(paragraphs []string) node {
	var body []node
	for i, text := range paragraphs {
		run := node{"type": "TextRun", "text": text}
		if i == 0 {
			run["weight"] = "Bolder"
		}
		body = append(body, node{"type": "RichTextBlock", "inlines": []node{run}})
	}
	card := node{"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.4", "body": body}
	return node{
		"type":        "message",
		"attachments": []node{{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": nil, "content": card}},
	}
}
