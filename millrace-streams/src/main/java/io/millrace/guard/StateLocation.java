package io.millrace.guard;

import java.util.Set;
import org.apache.kafka.common.Uuid;

/**
 * One place in which an application holds state: a store or a repartition topic.
 *
 * @param name of the store, or the full name of the repartition topic
 * @param topic what a store is rebuilt from, or the repartition topic; empty if there is none
 * @param topicId zero if it is not known
 * @param layout what its keys and values mean, in words; {@link #ANY_LAYOUT} for a store of the user's own making
 * @param generated whether the name depends on the place in the topology, and so says nothing of the content
 * @param generation how often its content has been given up on purpose
 * @param abandoned whether it has left the topology, while its topic has stayed
 */
record StateLocation(
        String name,
        Backing backing,
        String topic,
        Uuid topicId,
        String layout,
        boolean generated,
        Lineage lineage,
        int generation,
        boolean abandoned,
        Encodings encodings) {
    static final String ANY_LAYOUT = "";
    static final String KEY_VALUE = "key-value rows";
    static final String VERSIONED = "versioned rows";

    /** What keeps the state from one run to the next. The names are part of the format. */
    enum Backing {
        CHANGELOG,
        REPARTITION,
        SOURCE_TOPIC,
        LOCAL_FILES,
        NOTHING
    }

    /**
     * Where in the topology it lies, by what does not change when generated names do.
     *
     * @param inputs the user's topics and patterns whose records reach it
     * @param steps a hash of the kinds and given names of the steps between those and it
     * @param outputs the user's topics that records reach from it
     */
    record Lineage(Set<String> inputs, int steps, Set<String> outputs) {}

    record Encodings(Encoding keys, Encoding values) {
        static final Encodings UNKNOWN = new Encodings(Encoding.UNKNOWN, Encoding.UNKNOWN);
    }

    boolean isRepartition() {
        return backing == Backing.REPARTITION;
    }

    boolean ownsTopic() {
        return backing == Backing.CHANGELOG || isRepartition();
    }

    /** Whether it holds something that exists nowhere else. */
    boolean isOriginal() {
        return ownsTopic() || backing == Backing.LOCAL_FILES;
    }

    /** A key-value changelog is a versioned one with one version of each key. The reverse does not hold. */
    boolean canRead(StateLocation earlier) {
        return layout.equals(earlier.layout)
                || layout.equals(ANY_LAYOUT)
                || earlier.layout.equals(ANY_LAYOUT)
                || (layout.equals(VERSIONED) && earlier.layout.equals(KEY_VALUE));
    }

    /** How likely this is to be the same as another, whatever their names: 0 if it cannot be. */
    int likenessTo(StateLocation earlier) {
        Lineage other = earlier.lineage;
        if (!canRead(earlier) || lineage.inputs.stream().noneMatch(other.inputs::contains)) {
            return 0;
        }
        return 1
                + (lineage.inputs.equals(other.inputs) ? 4 : 0)
                + (lineage.outputs.equals(other.outputs) ? 2 : 0)
                + (lineage.steps == other.steps ? 1 : 0);
    }

    StateLocation in(Uuid id, int nextGeneration) {
        return new StateLocation(
                name, backing, topic, id, layout, generated, lineage, nextGeneration, abandoned, encodings);
    }

    StateLocation abandon() {
        return new StateLocation(
                name, backing, topic, topicId, layout, generated, lineage, generation, true, encodings);
    }

    StateLocation readAs(Encodings next) {
        return new StateLocation(
                name, backing, topic, topicId, layout, generated, lineage, generation, abandoned, next);
    }

    String label() {
        return (isRepartition() ? "repartition topic '%s'" : "store '%s'").formatted(name);
    }
}
