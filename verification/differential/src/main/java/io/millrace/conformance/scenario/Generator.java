package io.millrace.conformance.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Makes the scenario of a seed. The same seed and features always give the same scenario. */
public final class Generator {
    private Generator() {}

    public static Scenario generate(long seed, Set<Feature> features) {
        SplittableRandom random = new SplittableRandom(seed);
        while (true) {
            Dice dice = new Dice(random, features);
            Scenario scenario = attempt(dice);
            if (!Exclusions.exclude(scenario)) {
                return scenario.withSettings(new OptionGenerator(dice).habits(scenario.settings()));
            }
        }
    }

    private static Scenario attempt(Dice dice) {
        OptionGenerator options = new OptionGenerator(dice);
        Options settings = options.settings();
        TopologyGenerator topology = new TopologyGenerator(dice, options);
        List<Node> nodes = settings.get(Option.PLAIN_TOPOLOGY) ? topology.plainTopology() : topology.dsl();
        List<Step> steps = steps(dice, nodes, settings.get(Option.START_MS));
        if (nodes.stream().anyMatch(node -> Exclusions.holdsBackNullRows(settings, node))) {
            steps.addAll(closingRecords(nodes, settings.get(Option.START_MS) + 3 * Exclusions.LONG_GRACE_MS));
        }
        List<Node> patient = nodes.stream()
                .map(node -> Exclusions.holdsBackNullRows(settings, node)
                        ? node.withOptions(node.options().with(Option.GRACE_MS, Exclusions.LONG_GRACE_MS))
                        : node)
                .toList();
        Scenario scenario = new Scenario(settings, patient, steps);
        return Exclusions.needsRocksDb(scenario) ? scenario.onRocksDb() : scenario;
    }

    private static List<Step.Send> closingRecords(List<Node> nodes, long timestampMs) {
        return nodes.stream()
                .flatMap(node -> node.topics().stream())
                .map(topic -> new Step.Send(topic, "a", "last", timestampMs, null))
                .toList();
    }

    private static List<Step> steps(Dice dice, List<Node> nodes, long startMs) {
        List<String> topics =
                nodes.stream().flatMap(node -> node.topics().stream()).toList();
        // The peer's driver skips a bad record of a global topic whatever the handler is.
        List<String> globalTopics = nodes.stream()
                .filter(node -> node.operator() == Operator.GLOBAL_TABLE || node.operator() == Operator.GLOBAL_STORE)
                .flatMap(node -> node.topics().stream())
                .toList();
        List<String> keys = Scenario.KEYS.subList(0, dice.between(2, Scenario.KEYS.size()));
        boolean wallClock =
                nodes.stream().anyMatch(node -> node.get(Option.PUNCTUATION) == Option.Punctuation.WALL_CLOCK);
        int paceMs = dice.oneOf(2, 4, 8);
        int count = dice.between(12, 24) + 3 * topics.size();
        List<Step> steps = new ArrayList<>();
        long nowMs = startMs;
        for (int i = 0; i < count; i++) {
            if (wallClock && dice.chance(30)) {
                steps.add(new Step.AdvanceWallClock(dice.between(0, 30)));
            }
            nowMs += dice.chance(6) ? dice.between(15, 60) : dice.between(0, paceMs);
            long timestampMs = dice.chance(Feature.DISORDER, 30)
                    ? Math.max(0, nowMs - dice.between(1, dice.oneOf(6, 15, 40)))
                    : nowMs;
            String topic = dice.anyOf(topics);
            boolean poison = (dice.chance(Feature.FAILURES, 1) || dice.chance(Feature.ERROR_HANDLERS, 6))
                    && !globalTopics.contains(topic);
            // Values repeat now and then, because an update that changes nothing takes paths of its own.
            String value = poison ? Step.POISON : dice.chance(20) ? "same" : dice.oneOf("v", "V") + i;
            steps.add(new Step.Send(
                    topic,
                    dice.chance(Feature.NULLS, 7) ? null : dice.anyOf(keys),
                    dice.chance(Feature.NULLS, 15) ? null : value,
                    timestampMs,
                    dice.chance(40) ? "h" + i : null));
        }
        return steps;
    }
}
