package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;

/**
 * Options of a stream-table join. A serde left null is inherited from upstream, or else comes from the application's
 * settings. Immutable.
 */
public class Joined<K, VLeft, VRight> implements NamedOperation<Joined<K, VLeft, VRight>> {
    protected final Serde<K> keySerde;
    protected final Serde<VLeft> leftValueSerde;
    protected final Serde<VRight> rightValueSerde;
    protected final String name;
    protected final Duration gracePeriod;

    private Joined(
            Serde<K> keySerde,
            Serde<VLeft> leftValueSerde,
            Serde<VRight> rightValueSerde,
            String name,
            Duration gracePeriod) {
        this.keySerde = keySerde;
        this.leftValueSerde = leftValueSerde;
        this.rightValueSerde = rightValueSerde;
        this.name = name;
        this.gracePeriod = gracePeriod;
    }

    protected Joined(Joined<K, VLeft, VRight> joined) {
        this(
                requireNonNull(joined, "joined must not be null").keySerde,
                joined.leftValueSerde,
                joined.rightValueSerde,
                joined.name,
                joined.gracePeriod);
    }

    static <K, VLeft, VRight> Joined<K, VLeft, VRight> defaults() {
        return as(null);
    }

    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> with(
            Serde<K> keySerde, Serde<VLeft> leftValueSerde, Serde<VRight> rightValueSerde) {
        return with(keySerde, leftValueSerde, rightValueSerde, null);
    }

    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> with(
            Serde<K> keySerde, Serde<VLeft> leftValueSerde, Serde<VRight> rightValueSerde, String name) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, null);
    }

    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> with(
            Serde<K> keySerde,
            Serde<VLeft> leftValueSerde,
            Serde<VRight> rightValueSerde,
            String name,
            Duration gracePeriod) {
        return new Joined<>(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> keySerde(Serde<K> keySerde) {
        return with(keySerde, null, null);
    }

    /** Sets only the serde of the stream's values. */
    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> valueSerde(Serde<VLeft> leftValueSerde) {
        return with(null, leftValueSerde, null);
    }

    /** Sets only the serde of the table's values. */
    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> otherValueSerde(Serde<VRight> rightValueSerde) {
        return with(null, null, rightValueSerde);
    }

    /** Names the join node, and the stream's repartition topic if it needs one. */
    public static <K, VLeft, VRight> Joined<K, VLeft, VRight> as(String name) {
        return with(null, null, null, name);
    }

    public Joined<K, VLeft, VRight> withKeySerde(Serde<K> keySerde) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    public Joined<K, VLeft, VRight> withValueSerde(Serde<VLeft> leftValueSerde) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    public Joined<K, VLeft, VRight> withOtherValueSerde(Serde<VRight> rightValueSerde) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    @Override
    public Joined<K, VLeft, VRight> withName(String name) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    /**
     * Holds stream records back for this much event time, so that table updates which arrive out of order are seen.
     * The table must be versioned, with a history at least as long.
     */
    public Joined<K, VLeft, VRight> withGracePeriod(Duration gracePeriod) {
        return with(keySerde, leftValueSerde, rightValueSerde, name, gracePeriod);
    }

    /**
     * The grace period, or null.
     *
     * @deprecated options are not meant to be read back
     */
    @Deprecated
    public Duration gracePeriod() {
        return gracePeriod;
    }

    /**
     * The key serde, or null.
     *
     * @deprecated options are not meant to be read back
     */
    @Deprecated
    public Serde<K> keySerde() {
        return keySerde;
    }

    /**
     * The serde of the stream's values, or null.
     *
     * @deprecated options are not meant to be read back
     */
    @Deprecated
    public Serde<VLeft> valueSerde() {
        return leftValueSerde;
    }

    /**
     * The serde of the table's values, or null.
     *
     * @deprecated options are not meant to be read back
     */
    @Deprecated
    public Serde<VRight> otherValueSerde() {
        return rightValueSerde;
    }
}
