package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Function;

/** The name of one branch of a {@link BranchedKStream}, and optionally the operators that follow it. Immutable. */
public class Branched<K, V> implements NamedOperation<Branched<K, V>> {
    protected final String name;
    protected final Function<? super KStream<K, V>, ? extends KStream<K, V>> chainFunction;
    protected final Consumer<? super KStream<K, V>> chainConsumer;

    protected Branched(
            String name,
            Function<? super KStream<K, V>, ? extends KStream<K, V>> chainFunction,
            Consumer<? super KStream<K, V>> chainConsumer) {
        this.name = name;
        this.chainFunction = chainFunction;
        this.chainConsumer = chainConsumer;
    }

    protected Branched(Branched<K, V> branched) {
        this(
                requireNonNull(branched, "branched must not be null").name,
                branched.chainFunction,
                branched.chainConsumer);
    }

    static <K, V> Branched<K, V> defaults() {
        return new Branched<>(null, null, null);
    }

    /** Sets what is appended to the split's name to name this branch, in place of its position. */
    public static <K, V> Branched<K, V> as(String name) {
        return Branched.<K, V>defaults().withName(name);
    }

    /** See {@link #withFunction(Function, String)}. */
    public static <K, V> Branched<K, V> withFunction(Function<? super KStream<K, V>, ? extends KStream<K, V>> chain) {
        return withFunction(chain, null);
    }

    /** Passes the branch to {@code chain}. Its result, unless null, takes the branch's place in the map of branches. */
    public static <K, V> Branched<K, V> withFunction(
            Function<? super KStream<K, V>, ? extends KStream<K, V>> chain, String name) {
        return new Branched<>(name, requireNonNull(chain, "chain function must not be null"), null);
    }

    /** See {@link #withConsumer(Consumer, String)}. */
    public static <K, V> Branched<K, V> withConsumer(Consumer<KStream<K, V>> chain) {
        return withConsumer(chain, null);
    }

    /** Passes the branch to {@code chain} and leaves it out of the map of branches. */
    public static <K, V> Branched<K, V> withConsumer(Consumer<? super KStream<K, V>> chain, String name) {
        return new Branched<>(name, null, requireNonNull(chain, "chain consumer must not be null"));
    }

    @Override
    public Branched<K, V> withName(String name) {
        return new Branched<>(requireNonNull(name, "name must not be null"), chainFunction, chainConsumer);
    }
}
