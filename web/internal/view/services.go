package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// usualRate is that of the traffic that one click starts.
const usualRate = 30

// Services is the row below the nodes: Ingresses, Services, NetworkPolicies and idle claims, none of which runs anywhere.
type Services struct {
	Cards []ServiceCard
	// Crowded is set when only the cards that have traffic get room for more than a name.
	Crowded bool
	// Moving is set while the clock runs.
	Moving bool
}

// ServiceCard is one of the row.
type ServiceCard struct {
	ID, Target, Kind, Name string
	Address                string
	Attention              Attention
	// Selects is set if pointing at it lights its Pods.
	Selects   bool
	Endpoints []Endpoint
	// Ready counts the endpoints where there are too many to draw, or none.
	Ready    *Badge
	ReadyTip string
	Timer    *Timer
	Switch   *Action
	Flow     *FlowSummary
}

// FlowSummary is a flow at a glance.
type FlowSummary struct {
	Sending bool
	Rate    string
	// Failed counts the failures, and Trouble names the result of those that go on.
	Failed  string
	Trouble *Badge
	Spark   []SparkBar
	// Lines is JSON for the page's script: a list of FlowLine.
	Lines string
}

// SparkBar is one second. Both heights are in hundredths.
type SparkBar struct{ Served, Failed int }

// FlowLine leads from a card to a Pod or, without an ID, nowhere.
type FlowLine struct {
	ID      string `json:"id"`
	Colour  int    `json:"colour"`
	Failing bool   `json:"failing"`
	// Density is how close its dots are, from 0 for none to 3.
	Density int `json:"density"`
}

// Services works out the row.
func (s *Scene) Services() Services {
	const roomy = 2
	row := Services{Moving: s.Playing}
	for _, ingress := range shown(s, byArrival[*networkingv1.Ingress](s.cluster, "Ingress")) {
		card := s.serviceCard(ingress)
		if rules := ingress.Spec.Rules; len(rules) > 0 {
			card.Address = rules[0].Host
		}
		row.Cards = append(row.Cards, card)
	}
	for _, service := range shown(s, byArrival[*v1.Service](s.cluster, "Service")) {
		if service.Labels["provider"] != "kubernetes" {
			card := s.serviceCard(service)
			s.drawService(&card, service)
			row.Cards = append(row.Cards, card)
		}
	}
	row.Crowded = len(row.Cards) > roomy
	for _, policy := range shown(s, byArrival[*networkingv1.NetworkPolicy](s.cluster, "NetworkPolicy")) {
		card := s.serviceCard(policy)
		card.Switch, card.Selects = nil, true
		row.Cards = append(row.Cards, card)
	}
	row.Cards = append(row.Cards, s.idleClaims()...)
	// Clients go on asking for a name that has been deleted, until they are stopped.
	for _, flow := range s.flows {
		if _, found := s.cluster.Get(flow.Target); !found && flow.Sending {
			card := s.cardOf(flow.Target)
			card.Ready = &Badge{Text: s.words.Say("services.deleted"), Tone: Leaving}
			row.Cards = append(row.Cards, card)
		}
	}
	return row
}

func (s *Scene) serviceCard(object model.Object) ServiceCard {
	card := s.cardOf(model.RefOf(object))
	card.Name = s.namespaceTag(object) + card.Name
	return card
}

func (s *Scene) cardOf(ref model.Ref) ServiceCard {
	card := ServiceCard{ID: "card-" + ref.String(), Target: ref.String(), Kind: ref.Kind, Name: ref.Name, Attention: s.attention[ref], Timer: s.timer(ref)}
	card.Switch = &Action{Label: s.words.Say("traffic.start"), Tip: s.words.Say("traffic.start.tip", "rate", number(usualRate)), Command: trafficCommand(ref, model.Traffic{Rate: usualRate})}
	if flow := s.flowTo(ref); flow != nil {
		card.Flow = s.flowSummary(flow)
		if flow.Sending {
			card.Switch = new(s.stopTraffic(ref))
		}
	}
	return card
}

func (s *Scene) stopTraffic(ref model.Ref) Action {
	return Action{Label: s.words.Say("traffic.stop"), Tip: s.words.Say("traffic.stop.tip"), Command: trafficCommand(ref, model.Traffic{})}
}

func trafficCommand(ref model.Ref, traffic model.Traffic) string {
	return asJSON(model.Command{Target: ref.String(), Traffic: &traffic})
}

func (s *Scene) drawService(card *ServiceCard, service *v1.Service) {
	const mostPips = 8
	card.Selects, card.Address = len(service.Spec.Selector) > 0, service.Spec.ExternalName
	if card.Address != "" {
		return
	}
	if card.Address = service.Spec.ClusterIP; card.Address == v1.ClusterIPNone {
		card.Address = s.words.Say("services.headless")
	}
	endpoints, ready := s.endpoints(service), 0
	for _, endpoint := range endpoints {
		if endpoint.Ready {
			ready++
		}
	}
	card.ReadyTip = s.words.Say("services.ready.tip", "ready", number(ready), "count", number(len(endpoints)))
	switch {
	case len(endpoints) == 0:
		card.Ready = &Badge{Text: s.words.Say("result.no-endpoints"), Tone: Waiting}
	case len(endpoints) > mostPips:
		card.Ready = &Badge{Text: fmt.Sprintf("%d/%d", ready, len(endpoints)), Tone: map[bool]Tone{true: Good, false: Waiting}[ready > 0]}
	default:
		card.Endpoints = endpoints
	}
	for _, object := range s.slicesOf(service) {
		card.Attention = cmp.Or(card.Attention, s.attention[model.RefOf(object)])
	}
}

func (s *Scene) flowTo(ref model.Ref) *model.Flow {
	if at := slices.IndexFunc(s.flows, func(flow model.Flow) bool { return flow.Target == ref }); at >= 0 {
		return &s.flows[at]
	}
	return nil
}

func (s *Scene) flowSummary(flow *model.Flow) *FlowSummary {
	summary := &FlowSummary{Sending: flow.Sending, Spark: s.spark(flow.Target), Lines: asJSON(s.flowLines(flow))}
	if flow.Sending && flow.Traffic.Count != 1 {
		summary.Rate = s.words.Say("traffic.perSecond", "rate", number(flow.Traffic.Rate))
	}
	if failed := flow.Ended.Failed(); failed > 0 {
		summary.Failed = s.words.Say("traffic.failed", "count", number(failed))
	}
	for _, failure := range flow.Failures {
		if s.goesOn(failure) {
			summary.Trouble = &Badge{Text: s.resultOf(failure), Tone: Bad, Tip: s.failureSentence(failure).String()}
		}
	}
	return summary
}

func (s *Scene) goesOn(failure model.Failure) bool {
	return s.cluster.Now().Time-failure.To < model.Second
}

// spark is the last half minute.
func (s *Scene) spark(target model.Ref) []SparkBar {
	const seconds = 30
	end := s.cluster.Now().Time / model.Second
	var served, failed [seconds]float64
	most := 1.0
	for _, sample := range s.cluster.FlowSeries(target, (end-seconds)*model.Second) {
		from, to := sample.From/model.Second, sample.To/model.Second
		for second := max(from, end-seconds); second < min(to, end); second++ {
			i := second - end + seconds
			served[i], failed[i] = float64(sample.Served)/float64(to-from), float64(sample.Failed())/float64(to-from)
			most = max(most, served[i]+failed[i])
		}
	}
	bars := make([]SparkBar, seconds)
	for i := range bars {
		if bars[i].Served = int(100 * served[i] / most); failed[i] > 0 {
			// One failure in a thousand must still show.
			bars[i].Failed = max(int(100*failed[i]/most), 20)
		}
	}
	return bars
}

func (s *Scene) flowLines(flow *model.Flow) []FlowLine {
	const mostLines = 60
	type way struct {
		node    string
		failing bool
	}
	// Where Pods are dots, one line stands for those of a node.
	lines, drawn, dots, taken := []FlowLine{}, 0, s.density() == Dots, map[way]bool{}
	for _, part := range flow.Pods {
		object, found := s.cluster.Get(part.Pod)
		if !found || part.Share+part.InFlight == 0 {
			continue
		}
		pod := object.(*v1.Pod)
		line := FlowLine{ID: podID(pod), Colour: s.colourOf(pod), Failing: part.Failing}
		if drawn += part.Share; part.Share > 0 {
			line.Density = min(max(int(math.Log10(float64(flow.Traffic.Rate*part.Share)/1000))+1, 1), 3)
		}
		if to := (way{pod.Spec.NodeName, part.Failing}); !dots || !taken[to] {
			lines, taken[to] = append(lines, line), true
		}
	}
	if len(lines) > mostLines {
		slices.SortStableFunc(lines, func(a, b FlowLine) int { return strings.Compare(fmt.Sprint(b.Failing), fmt.Sprint(a.Failing)) })
		lines = lines[:mostLines]
	}
	if flow.Sending && drawn < 990 && slices.ContainsFunc(flow.Failures, s.goesOn) && !slices.ContainsFunc(lines, func(l FlowLine) bool { return l.Failing }) {
		lines = append(lines, FlowLine{Failing: true, Density: 2})
	}
	return lines
}

// inFlight counts the requests that a Pod holds, of those flows whose requests last long enough to be watched.
func (s *Scene) inFlight(pod model.Ref) (count int) {
	for _, flow := range s.flows {
		if duration, _ := model.ParseTime(flow.Traffic.Duration); duration < model.Second {
			continue
		}
		for _, part := range flow.Pods {
			if part.Pod == pod {
				count += part.InFlight
			}
		}
	}
	return count
}
