package relata_test

import (
	"testing"

	"relata"
)

func TestTheReadyModelOpensByItsName(t *testing.T) {
	engine := must(relata.Open("english", &relata.Options{Device: relata.CPU, F32: true}))
	defer engine.Close()
	equal(t, engine.Info().HasModel, true)
	is(t, errorOf(relata.Open("english", &relata.Options{Int8: true, F32: true})), relata.ErrInvalidArgument)
}

func TestOnlyTheNamedRelationsAreAccepted(t *testing.T) {
	engine := must(relata.Open("../../tests/fixtures/model-v2", nil))
	defer engine.Close()
	asked := instance("Ana Lee founded Acme.", "Ana Lee", "Acme")
	for name, want := range map[string][]string{"founded": {"founded"}, "joined": nil} {
		some := must(engine.WithRelations("funds", name))
		equal(t, must(some.Classify(ctx, asked)).Accepted, want)
		some.Close()
	}
	is(t, errorOf(engine.WithRelations("founder")), relata.ErrInvalidArgument)
}
