package server

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	qr "github.com/piglig/go-qr"

	"github.com/kubestep/kubestep/engine/model"
	"github.com/kubestep/kubestep/scenarios"
	"github.com/kubestep/kubestep/server/internal/lab"
	"github.com/kubestep/kubestep/server/internal/storage"
	"github.com/kubestep/kubestep/web"
)

var (
	errNotALink = refuse(http.StatusBadRequest, "link-foreign", "this is not a kubestep link: those have /l/ or /open# in them")
	errNoLink   = refuse(http.StatusNotFound, "link-unknown", "this server has no such short link; a short link works only where it was made")
	errExpired  = refuse(http.StatusNotFound, "link-expired", "this server has no such short link; it has expired, or was made elsewhere")

	shortPath = regexp.MustCompile(`/(?:l|embed)/([^/]*)/?$`)
)

// follow reads a link. Only its path and fragment count: nothing is ever fetched.
func (s *server) follow(link string) (scenarios.Scenario, error) {
	// Mail and chat programs break long lines.
	address, err := url.Parse(strings.Join(strings.Fields(link), ""))
	if err != nil {
		return scenarios.Scenario{}, scenarios.ErrLinkDamaged
	}
	if found := shortPath.FindStringSubmatch(address.Path); found != nil {
		return s.followShort(found[1])
	}
	if !strings.HasSuffix(address.Path, "/open") {
		return scenarios.Scenario{}, errNotALink
	}
	return scenarios.Unpack(address.Fragment)
}

func (s *server) followShort(code string) (scenarios.Scenario, error) {
	packed, made, err := s.store.LoadLink(strings.ToLower(code))
	switch unknown := errors.Is(err, storage.ErrNotFound); {
	case err != nil && !unknown:
		return scenarios.Scenario{}, err
	case s.linkLifetime > 0 && (unknown || time.Since(made) > s.linkLifetime):
		return scenarios.Scenario{}, errExpired
	case unknown:
		return scenarios.Scenario{}, errNoLink
	}
	return scenarios.Unpack(packed)
}

// frozen is a lab as a scenario that opens at the present moment, or with ?at=start where the lab did.
func (s *server) frozen(r *http.Request, id string) (scenarios.Scenario, error) {
	switch at := r.URL.Query().Get("at"); at {
	case "", "now":
		return s.export(r, id, (*lab.Lab).Freeze)
	case "start":
		return s.export(r, id, (*lab.Lab).FreezeAtStart)
	default:
		return scenarios.Scenario{}, fmt.Errorf("at is %q, and must be now or start", at)
	}
}

type links struct {
	Short string `json:"short"`
	Long  string `json:"long"`
	Embed string `json:"embed"`
}

// linksTo has the long link even when the short one cannot be saved.
func (s *server) linksTo(r *http.Request, scenario scenarios.Scenario) (made links, err error) {
	packed, err := scenarios.Pack(scenario)
	if err != nil {
		return made, err
	}
	made.Long = origin(r) + "/open#" + packed
	code, err := s.store.SaveLink(packed)
	if err == nil {
		made.Short, made.Embed = origin(r)+"/l/"+code, origin(r)+"/embed/"+code
	}
	return made, err
}

func (s *server) createLinks(w http.ResponseWriter, r *http.Request, id string) error {
	scenario, err := s.frozen(r, id)
	if err != nil {
		return err
	}
	made, err := s.linksTo(r, scenario)
	if err == nil {
		writeJSON(w, http.StatusOK, made)
	}
	return err
}

func (s *server) scenarioFile(w http.ResponseWriter, r *http.Request, id string) error {
	scenario, err := s.frozen(r, id)
	if err != nil {
		return err
	}
	text, err := scenarios.Format(scenario)
	if err != nil {
		return err
	}
	writeFile(w, web.Download{Name: fileNameOf(r, scenario), ContentType: "application/yaml", Body: text})
	return nil
}

var word = regexp.MustCompile(`[\pL\pN][\pL\pM\pN]*`)

func fileNameOf(r *http.Request, scenario scenarios.Scenario) string {
	const longest = 60
	name := []rune(strings.ToLower(strings.Join(word.FindAllString(scenario.Title.In(languageOf(r)), longest), "-")))
	return cmp.Or(string(name[:min(len(name), longest)]), "lab") + ".kubestep.yaml"
}

// offer is what the page's dialog shows, all of one moment.
type offer struct {
	links
	Opens    model.Time `json:"opens"`
	QR       string     `json:"qr"`
	Snippet  string     `json:"snippet"`
	File     string     `json:"file"`
	FileName string     `json:"fileName"`
	Secrets  []string   `json:"secrets,omitempty"`
	Loopback bool       `json:"loopback"`
	// Days is how long the short link lasts, or 0 for ever.
	Days int `json:"days"`
	// Problem says why a link is missing. The file is then the way to take a lab off a full disk.
	Problem *refusal `json:"problem,omitempty"`
}

func (s *server) share(w http.ResponseWriter, r *http.Request, id string) error {
	scenario, err := s.frozen(r, id)
	if err != nil {
		return err
	}
	file, err := scenarios.Format(scenario)
	if err == nil {
		writeJSON(w, http.StatusOK, s.offerOf(r, scenario, string(file)))
	}
	return err
}

func (s *server) offerOf(r *http.Request, scenario scenarios.Scenario, file string) offer {
	var err error
	reply := offer{
		Opens: scenario.Start.Time, File: file, FileName: fileNameOf(r, scenario), Secrets: secretsIn(scenario),
		Loopback: isLoopback(r.Host), Days: int(s.linkLifetime.Hours() / 24),
	}
	if reply.links, err = s.linksTo(r, scenario); err == nil {
		reply.Snippet = snippet(reply.Embed+"?lang="+languageOf(r), cmp.Or(scenario.Title.In(languageOf(r)), "kubestep"))
		reply.QR, err = qrCode(reply.Short)
	}
	if err != nil {
		reply.Problem = refusalOf(err)
	}
	return reply
}

func snippet(address, title string) string {
	return fmt.Sprintf(`<iframe src="%s" title="%s" width="100%%" height="600" style="border:0" loading="lazy"></iframe>`,
		html.EscapeString(address), html.EscapeString(title))
}

// qrCode is SVG, black on white, with the margin that scanners need.
func qrCode(text string) (string, error) {
	const margin = 4
	code, err := qr.EncodeText(text, qr.Medium)
	if err != nil {
		return "", err
	}
	image, err := code.ToSVGBytes(qr.NewQrCodeImgConfig(1, margin, qr.WithOptimalSVG()))
	return string(image), err
}
