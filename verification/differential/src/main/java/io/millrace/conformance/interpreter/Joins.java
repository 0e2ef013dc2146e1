package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Argument;
import io.millrace.conformance.scenario.Option.JoinKind;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/** Every kind of join. */
final class Joins {
    private final UserCode code;
    private final StoreFactory store;
    private final JoinKind kind;
    private final boolean named;
    private final ValueJoiner<Object, Object, Object> joiner;
    private final ValueJoinerWithKey<Object, Object, Object, Object> keyedJoiner;

    Joins(UserCode code) {
        this.code = code;
        store = new StoreFactory(code);
        kind = code.get(Option.JOIN);
        named = code.get(Option.NAMED);
        joiner = (left, right) -> code.join(null, left, right);
        keyedJoiner = code::join;
    }

    KStream<Object, Object> streams(KStream<Object, Object> left, KStream<Object, Object> right) {
        JoinWindows windows = windows();
        if (code.get(Option.ARGUMENT) == Argument.ABSENT && !store.isMaterialized()) {
            return switch (kind) {
                case INNER -> left.join(right, joiner, windows);
                case LEFT -> left.leftJoin(right, joiner, windows);
                case OUTER -> left.outerJoin(right, joiner, windows);
            };
        }
        StreamJoined<Object, Object, Object> joined = streamJoined(windows);
        if (code.get(Option.WITH_KEY)) {
            return switch (kind) {
                case INNER -> left.join(right, keyedJoiner, windows, joined);
                case LEFT -> left.leftJoin(right, keyedJoiner, windows, joined);
                case OUTER -> left.outerJoin(right, keyedJoiner, windows, joined);
            };
        }
        return switch (kind) {
            case INNER -> left.join(right, joiner, windows, joined);
            case LEFT -> left.leftJoin(right, joiner, windows, joined);
            case OUTER -> left.outerJoin(right, joiner, windows, joined);
        };
    }

    @SuppressWarnings("deprecation")
    private JoinWindows windows() {
        Duration before = Duration.ofMillis(code.get(Option.SIZE_MS));
        Duration grace = Duration.ofMillis(code.get(Option.GRACE_MS));
        JoinWindows windows = code.get(Option.DEPRECATED_WINDOWS)
                ? JoinWindows.of(before).grace(grace)
                : JoinWindows.ofTimeDifferenceAndGrace(before, grace);
        return windows.after(Duration.ofMillis(code.get(Option.AFTER_MS)));
    }

    private StreamJoined<Object, Object, Object> streamJoined(JoinWindows windows) {
        StreamJoined<Object, Object, Object> joined =
                StreamJoined.with(code.keySerde(), code.valueSerde(), code.valueSerde());
        joined = switch (code.get(Option.MATERIALIZED)) {
            case ABSENT -> joined;
            case UNNAMED ->
                joined.withDslStoreSuppliers(
                        store.isPersistent() ? BuiltInDslStoreSuppliers.ROCKS_DB : BuiltInDslStoreSuppliers.IN_MEMORY);
            case NAMED -> joined.withStoreName(code.node().storeName());
            case SUPPLIER ->
                joined.withThisStoreSupplier(side("-left", windows)).withOtherStoreSupplier(side("-right", windows));
        };
        if (code.get(Option.UNLOGGED)) {
            joined = joined.withLoggingDisabled();
        }
        return code.get(Option.ARGUMENT) == Argument.NAMED
                ? joined.withName(code.node().name())
                : joined;
    }

    private WindowBytesStoreSupplier side(String suffix, JoinWindows windows) {
        String name = code.node().storeName() + suffix;
        Duration size = Duration.ofMillis(windows.size());
        Duration retention = size.plusMillis(windows.gracePeriodMs());
        return store.isPersistent()
                ? Stores.persistentWindowStore(name, retention, size, true)
                : Stores.inMemoryWindowStore(name, retention, size, true);
    }

    KStream<Object, Object> streamAndTable(KStream<Object, Object> stream, KTable<Object, Object> table) {
        if (code.get(Option.ARGUMENT) == Argument.ABSENT && !code.get(Option.BUFFERED)) {
            return kind == JoinKind.INNER ? stream.join(table, joiner) : stream.leftJoin(table, joiner);
        }
        Joined<Object, Object, Object> joined = Joined.with(code.keySerde(), code.valueSerde(), code.valueSerde());
        if (code.get(Option.ARGUMENT) == Argument.NAMED) {
            joined = joined.withName(code.node().name());
        }
        KStream<Object, Object> left = stream;
        if (code.get(Option.BUFFERED)) {
            joined = joined.withGracePeriod(Duration.ofMillis(code.get(Option.GRACE_MS)));
            // The peer throws when a left join with a grace period meets a null key.
            left = kind == JoinKind.LEFT ? stream.filter((key, value) -> key != null) : stream;
        }
        if (code.get(Option.WITH_KEY)) {
            return kind == JoinKind.INNER
                    ? left.join(table, keyedJoiner, joined)
                    : left.leftJoin(table, keyedJoiner, joined);
        }
        return kind == JoinKind.INNER ? left.join(table, joiner, joined) : left.leftJoin(table, joiner, joined);
    }

    KStream<Object, Object> streamAndGlobal(KStream<Object, Object> left, GlobalKTable<Object, Object> right) {
        if (named) {
            return kind == JoinKind.INNER
                    ? left.join(right, code::newKey, keyedJoiner, code.named())
                    : left.leftJoin(right, code::newKey, keyedJoiner, code.named());
        } else if (code.get(Option.WITH_KEY)) {
            ValueJoinerWithStreamAndMappedKey<Object, Object, Object, Object, Object> bothKeys =
                    (own, mapped, value, found) -> code.join(Text.of(own) + ">" + Text.of(mapped), value, found);
            return kind == JoinKind.INNER
                    ? left.join(right, code::newKey, bothKeys)
                    : left.leftJoin(right, code::newKey, bothKeys);
        }
        return kind == JoinKind.INNER
                ? left.join(right, code::newKey, joiner)
                : left.leftJoin(right, code::newKey, joiner);
    }

    KTable<Object, Object> tables(KTable<Object, Object> left, KTable<Object, Object> right) {
        if (store.isMaterialized()) {
            return switch (kind) {
                case INNER ->
                    named
                            ? left.join(right, joiner, code.named(), store.keyValue())
                            : left.join(right, joiner, store.keyValue());
                case LEFT ->
                    named
                            ? left.leftJoin(right, joiner, code.named(), store.keyValue())
                            : left.leftJoin(right, joiner, store.keyValue());
                case OUTER ->
                    named
                            ? left.outerJoin(right, joiner, code.named(), store.keyValue())
                            : left.outerJoin(right, joiner, store.keyValue());
            };
        }
        return switch (kind) {
            case INNER -> named ? left.join(right, joiner, code.named()) : left.join(right, joiner);
            case LEFT -> named ? left.leftJoin(right, joiner, code.named()) : left.leftJoin(right, joiner);
            case OUTER -> named ? left.outerJoin(right, joiner, code.named()) : left.outerJoin(right, joiner);
        };
    }

    KTable<Object, Object> byForeignKey(KTable<Object, Object> left, KTable<Object, Object> right) {
        Function<Object, Object> fromValue = value -> code.newKey(null, value);
        BiFunction<Object, Object, Object> fromBoth = code::newKey;
        TableJoined<Object, Object> joined = TableJoined.as(code.node().name());
        if (named && store.isMaterialized()) {
            return kind == JoinKind.INNER
                    ? left.join(right, fromValue, joiner, joined, store.keyValue())
                    : left.leftJoin(right, fromValue, joiner, joined, store.keyValue());
        } else if (named) {
            return kind == JoinKind.INNER
                    ? left.join(right, fromBoth, joiner, joined)
                    : left.leftJoin(right, fromBoth, joiner, joined);
        } else if (store.isMaterialized()) {
            return kind == JoinKind.INNER
                    ? left.join(right, fromBoth, joiner, store.keyValue())
                    : left.leftJoin(right, fromBoth, joiner, store.keyValue());
        }
        return kind == JoinKind.INNER ? left.join(right, fromValue, joiner) : left.leftJoin(right, fromValue, joiner);
    }
}
