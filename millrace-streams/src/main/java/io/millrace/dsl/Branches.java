package io.millrace.dsl;

import io.millrace.operator.StreamOperators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.BranchedKStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.jspecify.annotations.Nullable;

/** A stream that is being split. */
final class Branches<K, V> implements BranchedKStream<K, V> {
    private static final String CHILD = "KSTREAM-BRANCHCHILD-";

    private final DslStream<K, V> stream;
    private final DslNode split;
    private final Map<String, Predicate<? super K, ? super V>> predicateByChild = new LinkedHashMap<>();
    private final Map<String, KStream<K, V>> results = new HashMap<>();

    Branches(DslStream<K, V> stream, Named named) {
        this.stream = stream;
        this.split = stream.dsl
                .operator(
                        stream.dsl.names.node(named, "KSTREAM-BRANCH-"),
                        List.of(stream.node),
                        StreamOperators.<K, V>branch(predicateByChild))
                .with(DslNode.Trait.PASSES_ON);
    }

    @Override
    public BranchedKStream<K, V> branch(Predicate<? super K, ? super V> predicate, Branched<K, V> branched) {
        add(
                Objects.requireNonNull(predicate, "predicate must not be null"),
                new Options<>(branched),
                predicateByChild.size() + 1);
        return this;
    }

    @Override
    public Map<String, KStream<K, V>> defaultBranch(Branched<K, V> branched) {
        add((key, value) -> true, new Options<>(branched), 0);
        return results;
    }

    @Override
    public Map<String, KStream<K, V>> noDefaultBranch() {
        return results;
    }

    private void add(Predicate<? super K, ? super V> predicate, Options<K, V> options, int position) {
        String name = stream.dsl.names.node(split.name, options.suffix(position), CHILD);
        KStream<K, V> result = options.chain(child(name, predicate));
        if (result != null) {
            results.put(name, result);
        }
    }

    /** The branches as {@code KStream.branch} named them. */
    List<KStream<K, V>> numbered(@Nullable String given, List<Predicate<? super K, ? super V>> predicates) {
        List<KStream<K, V>> branches = new ArrayList<>();
        for (Predicate<? super K, ? super V> predicate : predicates) {
            branches.add(child(stream.dsl.names.node(given, "-predicate-" + branches.size(), CHILD), predicate));
        }
        return branches;
    }

    private KStream<K, V> child(String name, Predicate<? super K, ? super V> predicate) {
        predicateByChild.put(name, predicate);
        return stream.from(stream.dsl.operator(name, List.of(split), StreamOperators.passThrough()));
    }

    private static final class Options<K, V> extends Branched<K, V> {
        Options(Branched<K, V> branched) {
            super(branched);
        }

        String suffix(int position) {
            return name == null ? Integer.toString(position) : name;
        }

        /** What the user's chain makes of the branch; null if it takes the branch for itself. */
        @Nullable
        KStream<K, V> chain(KStream<K, V> branch) {
            if (chainConsumer != null) {
                chainConsumer.accept(branch);
                return null;
            }
            return chainFunction == null ? branch : chainFunction.apply(branch);
        }
    }
}
