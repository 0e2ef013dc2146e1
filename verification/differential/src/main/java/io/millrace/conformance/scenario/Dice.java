package io.millrace.conformance.scenario;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** The randomness of one scenario, and the features that were drawn for it. */
final class Dice {
    /** Up to this many selected features, a scenario is likely to have each, as it was asked for by name. */
    private static final int FEW_FEATURES = 20;

    private final SplittableRandom random;
    private final Set<Feature> selected;
    private final Set<Feature> features = EnumSet.noneOf(Feature.class);

    Dice(SplittableRandom random, Set<Feature> selected) {
        this.random = random;
        this.selected = selected;
        boolean few = Feature.shaping().stream().filter(selected::contains).count() <= FEW_FEATURES;
        Set<Feature> traits = Feature.parse("traits");
        for (Feature feature : Feature.shaping()) {
            boolean drawn = chance(few && !traits.contains(feature) ? 80 : feature.percent);
            if (drawn && selected.contains(feature)) {
                features.add(feature);
            }
        }
    }

    /** Draws one of the features that do not shape the scenario. */
    boolean draws(Feature feature) {
        return chance(feature.percent) && selected.contains(feature);
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    boolean chance(Feature feature, int percent) {
        return has(feature) && chance(percent);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    final <T> T oneOf(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
