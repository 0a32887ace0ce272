"""The graph of the paper's method: helper models, synthetic corpora and the systems trained on them."""

from functools import cached_property
from pathlib import Path

from tstbt.augment.noises import strengths
from tstbt.config import specs
from tstbt.config.method import Search
from tstbt.config.params import ExistingModel, Overrides, Params, System
from tstbt.config.specs import BT_LABEL, FT_LABEL, Part, Side, SideName, TrainSpec
from tstbt.pipeline.data_stages import DataStages, suffixed
from tstbt.pipeline.layout import ARTIFACTS
from tstbt.pipeline.stages import Stages


class MethodStages:
    def __init__(self, params: Params, stages: Stages, data: DataStages) -> None:
        self._params, self._add, self._data = params, stages.add, data
        self._source, self._target = params.languages.source, params.languages.target
        self.noise = strengths(params.noise)
        self.restylers: dict[str, specs.Restyler] = {}

    def _train_spec(self, direction: tuple[str, str], parts: list[Part], dev: Part, changes: Overrides) -> TrainSpec:
        return TrainSpec(
            source_language=direction[0],
            target_language=direction[1],
            subwords=self._data.subwords,
            parts=parts,
            dev=dev,
            training=self._params.training_with(changes),
            seed=self._params.seed,
        )

    def _train(self, name: str, description: str, spec: TrainSpec) -> Path:
        return self._add(f"train-{name}", ARTIFACTS / "models" / name, description, spec)

    def _import(self, name: str, model: ExistingModel, source: str, target: str) -> Path:
        spec = specs.ImportSpec(model=model, source_language=source, target_language=target)
        return self._add(f"import-{name}", ARTIFACTS / "models" / name, f"Take over an existing model as {name}", spec)

    def _bitext_spec(self, reverse: bool, changes: Overrides) -> TrainSpec:
        direction = (self._target, self._source) if reverse else (self._source, self._target)
        return self._train_spec(
            direction, [self._data.pairs("bitext", reverse)], self._data.pairs("dev", reverse), changes
        )

    def _train_bitext(self) -> Path:
        spec = self._bitext_spec(False, self._params.helpers.forward.training)
        return self._train("bitext", "Train S2T, the bitext system", spec)

    @cached_property
    def forward(self) -> Path:
        existing = self._params.helpers.forward.existing
        return self._import("forward", existing, self._source, self._target) if existing else self._train_bitext()

    @cached_property
    def reverse(self) -> Path:
        helper = self._params.helpers.reverse
        if helper.existing:
            return self._import("reverse", helper.existing, self._target, self._source)
        return self._train("reverse", "Train T2S on the bitext", self._bitext_spec(True, helper.training))

    def _synthesise(
        self, name: str, description: str, model: Path, text: Side, writes: SideName, search: Search
    ) -> Side:
        spec = specs.SynthesiseSpec(
            model=model, text=text, writes=writes, subwords=self._data.subwords, search=search, seed=self._params.seed
        )
        return Side(folder=self._add(f"decode-{name}", ARTIFACTS / "synthetic" / name, description, spec), name=writes)

    def back_translation(self, sampling: bool = False, domain: str | None = None, direct: Path | None = None) -> Side:
        name = suffixed("sampling" if sampling else "beam", domain) + (f"+{direct.name}" if direct else "")
        search = self._params.decoding.synthetic(sampling=sampling)
        text = self._data.mono("target", domain)
        return self._synthesise(name, "Back-translate the target text", direct or self.reverse, text, "source", search)

    def forward_translation(self, domain: str | None = None) -> Side:
        text, search = self._data.mono("source", domain), self._params.decoding.synthetic()
        return self._synthesise(
            suffixed("forward", domain), "Translate the source text", self.forward, text, "target", search
        )

    def _round_trip(self, domain: str | None) -> Side:
        there, search = self.forward_translation(domain), self._params.decoding.synthetic()
        return self._synthesise(
            suffixed("round-trip", domain), "Translate back again", self.reverse, there, "source", search
        )

    def _round_trip_model(self, name: str, domain: str | None, faithful: bool) -> Path:
        params, back = self._params, self._round_trip(domain)
        share = params.transfer.faithful_drop_least_similar if faithful else params.transfer.drop_least_similar
        selection = specs.RoundTripFilterSpec(
            natural=self._data.mono("source", domain), round_trip=back, drop_least_similar=share, seed=params.seed
        )
        out = ARTIFACTS / "synthetic" / f"pairs-{name}"
        rows = self._add(f"select-{name}", out, "Drop the least similar round trips", selection)
        natural = self._data.binarised_mono("source", domain)
        parts = [Part(label="round trips", source=back, target=natural, rows=rows)]
        dev = parts[0].changed({"rows_name": "dev"})
        if faithful:
            parts.append(Part(label="identity", source=natural, target=natural, rows=rows))
        spec = self._train_spec((self._source, self._source), parts, dev, params.helpers.tst.training)
        return self._train(name, "Train style transfer from round trips to natural text", spec)

    def _faithful_model(self, domain: str | None) -> Path:
        name, decoding = suffixed("tst-faithful", domain), self._params.decoding
        spec = specs.CalibrateSpec(
            model=self._round_trip_model(f"{name}-unguarded", domain, faithful=True),
            natural=self._data.mono("source", domain),
            round_trip=self._round_trip(domain),
            reverse=self.reverse,
            dev=self._data.dev,
            search=decoding.synthetic(),
            rewrite_search=decoding.synthetic(rewrite=True),
            max_loss=self._params.transfer.faithful_max_loss,
        )
        return self._add(f"calibrate-{name}", ARTIFACTS / "models" / name, "Choose on dev which rewrites to keep", spec)

    def _direct_model(self, domain: str | None, tst_domain: str | None) -> Path:
        data, changes = self._data, self._params.helpers.tst.training
        direction, dev = (self._target, self._source), data.pairs("dev", reverse=True)
        natural_in = Part(
            label="natural to MT",
            source=data.binarised_mono("target", domain),
            target=self.back_translation(False, domain),
        )
        first = self._train(
            suffixed("tst-direct-start", domain),
            "Direct TST, step one: learn to read natural text",
            self._train_spec(direction, [natural_in], dev, changes),
        )
        natural_out = Part(
            label="MT to natural",
            source=self.forward_translation(tst_domain),
            target=data.binarised_mono("source", tst_domain),
        )
        spec = self._train_spec(direction, [natural_out], dev, changes)
        return self._train(
            suffixed(suffixed("tst-direct", domain), tst_domain and f"to-{tst_domain}"),
            "Direct TST, step two: freeze the encoder and learn to write natural text",
            spec.model_copy(update={"start_from": first, "freeze_encoder": True}),
        )

    def restyler(self, name: str, system: System) -> Path:
        existing = self._params.helpers.tst.existing
        if system.tst == "direct":
            model = self._direct_model(system.domain, system.tst_domain)
        elif system.tst == "faithful":
            model = self._faithful_model(system.tst_domain)
        elif system.tst_model:
            model = self._import(f"tst-for-{name}", system.tst_model, self._source, self._source)
        elif existing and not system.tst_domain:
            model = self._import("tst", existing, self._source, self._source)
        else:
            model = self._round_trip_model(suffixed("tst", system.tst_domain), system.tst_domain, faithful=False)
        self.restylers[model.name] = specs.Restyler(model=model, direct=system.tst == "direct")
        return model

    def _back_translated_pairs(self, name: str, system: System) -> tuple[Side, Side]:
        """TST, then noise. The tag is added while training."""
        restyler = self.restyler(name, system) if system.tst else None
        if system.back_translations:
            text = Side(folder=self._data.clean(f"given-{name}", system.back_translations), name="source")
            source, target = self._data.binarise(text.folder, "source", "target")
        else:
            direct = restyler if system.tst == "direct" else None
            source = text = self.back_translation(system.bt == "sampling", system.domain, direct)
            target = self._data.binarised_mono("target", system.domain)
        if restyler and system.tst != "direct":
            search = self._params.decoding.synthetic(rewrite=True)
            restyled = f"{text.folder.name}+{restyler.name}"
            source = self._synthesise(restyled, "Restyle the synthetic source", restyler, text, "source", search)
        if system.bt == "noised":
            spec = specs.NoiseSpec(text=source, subwords=self._data.subwords, noise=self.noise, seed=self._params.seed)
            out = ARTIFACTS / "synthetic" / f"{source.folder.name}+noise"
            source = Side(
                folder=self._add(f"noise-{source.folder.name}", out, "Add noise to words", spec), name="source"
            )
        return source, target

    def system_spec(self, name: str, system: System, seed: int) -> TrainSpec:
        mix = self._params.mix.changed(system.mix)
        spec = self._bitext_spec(False, system.training)
        synthetic = []
        if system.bt:
            source, target = self._back_translated_pairs(name, system)
            synthetic.append(
                Part(label=BT_LABEL, source=source, target=target, ratio=mix.ratio, tagged=system.bt == "tagged")
            )
        if system.ft:
            source, target = self._data.binarised_mono("source"), self.forward_translation()
            synthetic.append(Part(label=FT_LABEL, source=source, target=target, ratio=mix.ft_ratio))
        bitext = spec.parts[0].model_copy(update={"copies": mix.upsample if synthetic else 1})
        return spec.model_copy(update={"parts": [bitext, *synthetic], "seed": seed})

    def system_model(self, name: str, system: System, seed: int) -> Path:
        spec = self.system_spec(name, system, seed)
        if spec == self._bitext_spec(False, self._params.helpers.forward.training):
            return self._train_bitext()
        return self._train(f"{name}-s{seed}", f"Train the system {name} with seed {seed}", spec)
