// Package browser drives headless Chromium through its DevTools pipe, which opens no port.
package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"
)

const patience = 2 * time.Minute

// Page is one tab.
type Page struct {
	// Complaints has the page's uncaught errors and the browser's own, and Requests every URL that it asked for.
	Complaints, Requests []string

	t       testing.TB
	in, out *os.File
	answers *bufio.Reader
	calls   int
	session string
}

type object = map[string]any

// Start starts a browser that ends with the test, and that can reach nothing but 127.0.0.1.
func Start(t testing.TB) *Page {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("this test needs Chromium: apt-get install chromium fonts-dejavu-core")
	}
	p := &Page{t: t}
	theirIn, in, err := os.Pipe()
	p.must(err)
	out, theirOut, err := os.Pipe()
	p.must(err)
	profile, err := os.MkdirTemp("", "chromium-") // Its path goes into a socket's, which must be short.
	p.must(err)
	// Chromium's own sandbox does not start in a container or as root. It is shown only Hopwise's page.
	cmd := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--remote-debugging-pipe",
		"--user-data-dir="+profile, "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "about:blank")
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.Env = append(os.Environ(), "HOME="+profile)
	p.must(cmd.Start())
	_ = theirIn.Close()
	_ = theirOut.Close()
	t.Cleanup(func() {
		_ = in.Close()
		_ = out.Close() // It ends when its pipe does.
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})
	p.in = in
	p.out = out
	p.answers = bufio.NewReader(out)
	target := p.Call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	p.session, _ = p.Call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		p.Call(domain+".enable", nil)
	}
	p.Call("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return p
}

// Call sends a command of the DevTools protocol, and returns its result.
func (p *Page) Call(method string, params object) object {
	p.t.Helper()
	p.calls++
	request := object{"id": p.calls, "method": method, "params": params}
	if p.session != "" {
		request["sessionId"] = p.session
	}
	data, err := json.Marshal(request)
	p.must(err)
	_, err = p.in.Write(append(data, 0))
	p.must(err)
	p.must(p.out.SetReadDeadline(time.Now().Add(patience)))
	for {
		data, err := p.answers.ReadBytes(0)
		p.must(err)
		var message struct {
			ID            int
			Method        string
			Result, Error object
			Params        struct {
				Request struct{ URL string }
				Entry   struct{ Level string }
			}
		}
		p.must(json.Unmarshal(bytes.TrimSuffix(data, []byte{0}), &message))
		switch {
		case message.Error != nil:
			p.t.Fatalf("%s: %v", method, message.Error)
		case message.ID == p.calls:
			return message.Result
		case message.Method == "Runtime.exceptionThrown", message.Params.Entry.Level == "error":
			p.Complaints = append(p.Complaints, string(data))
		case message.Method == "Network.requestWillBeSent":
			p.Requests = append(p.Requests, message.Params.Request.URL)
		}
	}
}

func (p *Page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
