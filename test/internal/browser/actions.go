package browser

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"time"
)

// Open loads a page, and waits for its script to have run.
func (p *Page) Open(url string) {
	p.t.Helper()
	p.Call("Page.navigate", object{"url": url})
	p.Await(`location.protocol != "about:" && document.readyState`, "complete")
}

// Show sets the window's size, and the colour scheme: light or dark.
func (p *Page) Show(width, height int, scheme string) {
	p.t.Helper()
	p.Call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600})
	p.Call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}

// Eval returns the value of JavaScript, as text.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	answer := p.Call("Runtime.evaluate", object{"expression": expression, "returnByValue": true})
	if answer["exceptionDetails"] != nil {
		p.t.Fatalf("%s: %v", expression, answer["result"])
	}
	result, _ := answer["result"].(object)
	return fmt.Sprint(result["value"])
}

// Is fails the test unless JavaScript has a value.
func (p *Page) Is(expression, want string) {
	p.t.Helper()
	if got := p.Eval(expression); got != want {
		p.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// Await waits until the value of JavaScript has a text in it.
func (p *Page) Await(expression, text string) {
	p.t.Helper()
	deadline := time.Now().Add(patience)
	for got := p.Eval(expression); !strings.Contains(got, text); got = p.Eval(expression) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s is %q, want %q in it", expression, got, text)
		}
		<-time.After(50 * time.Millisecond)
	}
}

var keyCodes = map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}

// Press presses keys, such as Tab or a, in turn.
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": keyCodes[key]}
		if len(key) == 1 {
			event["text"] = key
		}
		p.Call("Input.dispatchKeyEvent", event)
		p.Call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": keyCodes[key]})
	}
}

// Picture writes what the window shows to a PNG file.
func (p *Page) Picture(file string) {
	p.t.Helper()
	png, err := base64.StdEncoding.DecodeString(fmt.Sprint(p.Call("Page.captureScreenshot", nil)["data"]))
	p.must(err)
	p.must(os.WriteFile(file, png, 0o644))
}
