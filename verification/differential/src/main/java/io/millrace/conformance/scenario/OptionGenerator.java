package io.millrace.conformance.scenario;

import io.millrace.conformance.scenario.Option.Argument;
import io.millrace.conformance.scenario.Option.ArrayUse;
import io.millrace.conformance.scenario.Option.Backend;
import io.millrace.conformance.scenario.Option.Buffer;
import io.millrace.conformance.scenario.Option.Extractor;
import io.millrace.conformance.scenario.Option.Fold;
import io.millrace.conformance.scenario.Option.Handlers;
import io.millrace.conformance.scenario.Option.JoinKind;
import io.millrace.conformance.scenario.Option.Layout;
import io.millrace.conformance.scenario.Option.Materialization;
import io.millrace.conformance.scenario.Option.Punctuation;
import io.millrace.conformance.scenario.Option.SerdeKind;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Option.Subscription;
import io.millrace.conformance.scenario.Option.WindowKind;
import java.util.ArrayList;
import java.util.List;

/** Draws the options of a scenario and of each kind of node. */
final class OptionGenerator {
    private final Dice dice;

    OptionGenerator(Dice dice) {
        this.dice = dice;
    }

    Options settings() {
        Options settings = serdes(Options.NONE, 0)
                .with(Option.PLAIN_TOPOLOGY, dice.has(Feature.PLAIN_TOPOLOGY))
                .with(Option.NULL_ROW_TIMING, dice.has(Feature.NULL_ROW_TIMING))
                .with(Option.BYTE_KEYS, dice.has(Feature.BYTE_KEYS))
                .with(Option.CACHE, dice.has(Feature.CACHING))
                .with(Option.ROCKSDB_BY_DEFAULT, dice.chance(Feature.ROCKSDB, 70))
                .with(Option.TOPOLOGY_CONFIG, dice.chance(20))
                .with(Option.HEADERS_FORMAT, dice.has(Feature.STORE_FORMAT))
                .with(Option.START_MS, dice.oneOf(0L, 0L, Exclusions.NEAR_SEGMENT_END_MS, 1_700_000_000_000L));
        if (dice.has(Feature.OPTIMIZATION)) {
            settings = settings.with(
                    Option.OPTIMIZATION,
                    dice.oneOf(
                            "all",
                            "all",
                            "reuse.ktable.source.topics",
                            "merge.repartition.topics",
                            "single.store.self.join"));
        }
        if (dice.has(Feature.ERROR_HANDLERS)) {
            settings = settings.with(Option.HANDLERS, dice.oneOf(Handlers.LOG_AND_CONTINUE, Handlers.OBSERVING))
                    .with(Option.DEAD_LETTERS, dice.chance(70));
        }
        return settings;
    }

    /** Adds how the serdes treat their arrays, and how often the driver commits. */
    Options habits(Options settings) {
        Options drawn = settings;
        if (dice.draws(Feature.ARRAY_SERDES)) {
            drawn = drawn.with(Option.KEY_ARRAYS, dice.oneOf(ArrayUse.values()))
                    .with(Option.VALUE_ARRAYS, dice.oneOf(ArrayUse.REUSED, ArrayUse.WRAPPED));
        }
        return dice.draws(Feature.RARE_COMMITS) ? drawn.with(Option.RECORDS_PER_COMMIT, dice.oneOf(2, 7, 1000)) : drawn;
    }

    Options named() {
        return Options.NONE.with(Option.NAMED, dice.chance(Feature.NAMES, 40));
    }

    Options function() {
        return named().with(Option.SALT, dice.between(0, 9))
                .with(Option.WITH_KEY, dice.chance(40))
                .with(Option.RETURNS_NULLS, dice.chance(Feature.NULLS, 35))
                .with(Option.THROWS, dice.chance(Feature.FAILURES, 30) || dice.chance(Feature.ERROR_HANDLERS, 50));
    }

    Options source() {
        Options options = argument(Options.NONE);
        return dice.chance(Feature.EXTRACTORS, 70)
                ? options.with(Option.EXTRACTOR, dice.oneOf(Extractor.values()))
                : options;
    }

    Options stream() {
        return dice.chance(12) ? source().with(Option.SUBSCRIPTION, dice.oneOf(Subscription.values())) : source();
    }

    Options sink() {
        Options options = argument(Options.NONE).with(Option.SHARED_TOPIC, dice.chance(30));
        return dice.chance(Feature.ERROR_HANDLERS, 30) || dice.chance(Feature.FAILURES, 10)
                ? options.with(Option.VALUE_SERDE, SerdeKind.FRAGILE)
                : options;
    }

    Options argument(Options options) {
        if (dice.chance(35)) {
            return options;
        }
        return serdes(options, 70)
                .with(Option.ARGUMENT, dice.chance(Feature.NAMES, 50) ? Argument.NAMED : Argument.UNNAMED);
    }

    private Options serdes(Options options, int plainPercent) {
        return options.with(Option.KEY_SERDE, serde(plainPercent, true))
                .with(Option.VALUE_SERDE, serde(plainPercent, false));
    }

    private SerdeKind serde(int plainPercent, boolean forKey) {
        if (dice.chance(Feature.LOSSY_SERDES, 50)) {
            return SerdeKind.LOSSY;
        } else if (dice.chance(Feature.TOPIC_SERDES, 60)) {
            return SerdeKind.TOPIC_TAGGED;
        } else if (dice.chance(Feature.HEADER_WRITING_SERDES, 50)) {
            return SerdeKind.WRITES_HEADERS;
        } else if (!forKey && dice.chance(Feature.HEADER_READING_SERDES, 60)) {
            return SerdeKind.READS_HEADERS;
        }
        return dice.chance(plainPercent) ? SerdeKind.PLAIN : SerdeKind.INHERITED;
    }

    Options materialized(Options options) {
        if (dice.chance(35)) {
            return options;
        }
        Materialization form = dice.oneOf(
                Materialization.UNNAMED, Materialization.NAMED, Materialization.NAMED, Materialization.SUPPLIER);
        Options stored = storage(options).with(Option.MATERIALIZED, form);
        return form == Materialization.SUPPLIER && dice.chance(Feature.DSL_STORE_LAYOUTS, 80)
                ? stored.with(Option.LAYOUT, layout())
                : stored;
    }

    /** For a table that may also be versioned. */
    Options table(Options options) {
        return dice.chance(Feature.VERSIONED_STORES, 50) ? versioned(options) : materialized(options);
    }

    Options versioned(Options options) {
        return serdes(options, 70)
                .with(Option.MATERIALIZED, Materialization.SUPPLIER)
                .with(Option.STORE_KIND, StoreKind.VERSIONED)
                .with(Option.EXTRA_RETENTION_MS, dice.oneOf(0, 15, 1000));
    }

    private Options storage(Options options) {
        Backend backend =
                dice.chance(Feature.ROCKSDB, 40) ? Backend.ROCKSDB : dice.oneOf(Backend.DEFAULT, Backend.MEMORY);
        return serdes(options, 70)
                .with(Option.BACKEND, backend)
                .with(Option.FLIP_CACHING, dice.chance(Feature.CACHING, 40))
                .with(Option.UNLOGGED, dice.chance(Feature.UNLOGGED, 50));
    }

    private Layout layout() {
        return dice.chance(Feature.HEADER_STORES, 50) ? Layout.HEADERS : dice.oneOf(Layout.PLAIN, Layout.TIMESTAMPED);
    }

    Options aggregate(WindowKind window) {
        Options options = materialized(argument(function()))
                .with(Option.FOLD, dice.oneOf(Fold.values()))
                .with(Option.REKEYS, dice.chance(35))
                .with(Option.MUTATES, dice.chance(Feature.MUTATION, 70));
        if (window == WindowKind.NONE) {
            return options;
        }
        // A user's default serde could not write the windowed keys, so nearly all name a key serde.
        if (options.get(Option.KEY_SERDE) == SerdeKind.INHERITED && dice.chance(85)) {
            options = options.with(Option.KEY_SERDE, SerdeKind.PLAIN).with(Option.ARGUMENT, Argument.UNNAMED);
        }
        options = options.without(Option.RETURNS_NULLS)
                .with(Option.WINDOW, window)
                .with(Option.SIZE_MS, dice.oneOf(5, 10, 10, 20))
                .with(Option.ADVANCE_MS, window == WindowKind.HOPPING ? dice.oneOf(3, 4, 5) : 5)
                .with(Option.GRACE_MS, dice.oneOf(0, 0, 3, 10, 100))
                .with(Option.EXTRA_RETENTION_MS, dice.oneOf(0, 0, 7, Exclusions.LONG_RETENTION_MS));
        boolean emitsFinal = window != WindowKind.UNLIMITED && dice.chance(Feature.EMIT_FINAL, 50);
        if (!emitsFinal && ((window != WindowKind.SESSION && window != WindowKind.SLIDING) || dice.chance(40))) {
            return options;
        }
        return options.with(Option.EMIT_FINAL, emitsFinal)
                .with(Option.MATERIALIZED, dice.oneOf(Materialization.UNNAMED, Materialization.NAMED))
                .with(Option.EXTRA_RETENTION_MS, Exclusions.LONG_RETENTION_MS);
    }

    Options streamJoin() {
        return materialized(argument(function()))
                .without(Option.FLIP_CACHING)
                .with(Option.JOIN, dice.oneOf(JoinKind.values()))
                .with(Option.SIZE_MS, dice.oneOf(0, 3, 10, 10))
                .with(Option.AFTER_MS, dice.oneOf(0, 3, 10, 10))
                .with(Option.GRACE_MS, dice.oneOf(0, 0, 5, 100))
                .with(Option.DEPRECATED_WINDOWS, dice.chance(8));
    }

    Options lookupJoin() {
        return function().with(Option.JOIN, dice.oneOf(JoinKind.INNER, JoinKind.LEFT));
    }

    Options suppress(boolean windowed) {
        boolean untilClosed = windowed && dice.chance(70);
        Buffer buffer = untilClosed
                ? dice.oneOf(
                        Buffer.UNBOUNDED,
                        Buffer.UNBOUNDED,
                        Buffer.UNBOUNDED,
                        Buffer.FAIL_AT_RECORDS,
                        Buffer.FAIL_AT_BYTES)
                : dice.oneOf(Buffer.values());
        boolean fails = buffer == Buffer.FAIL_AT_RECORDS || buffer == Buffer.FAIL_AT_BYTES;
        return named().with(Option.UNTIL_CLOSED, untilClosed)
                .with(Option.BUFFER, buffer)
                .with(Option.CAPACITY, fails && dice.chance(75) ? 1000 : dice.between(1, 3))
                .with(Option.SIZE_MS, dice.oneOf(0, 5, 10, 30))
                .with(Option.UNLOGGED, dice.chance(Feature.UNLOGGED, 50));
    }

    Options processor() {
        Options options = function()
                .without(Option.WITH_KEY)
                .with(Option.REKEYS, dice.chance(30))
                .with(Option.ALTERS_RECORD, dice.chance(40))
                .with(Option.NAMES_CHILDREN, dice.chance(Feature.PLAIN_TOPOLOGY, 60))
                .with(Option.COUNTS_IN_FIELD, dice.chance(Feature.UNLOGGED, 40));
        if (!dice.chance(Feature.PUNCTUATION, 70)) {
            return options;
        }
        return options.with(Option.PUNCTUATION, dice.oneOf(Punctuation.STREAM_TIME, Punctuation.WALL_CLOCK))
                .with(Option.SIZE_MS, dice.oneOf(1, 7, 10, 25))
                .with(Option.ANCHORED, dice.chance(25))
                .with(Option.CANCELS, dice.chance(25));
    }

    /** One entry for each kind of store that a processor may have. */
    List<Options> stores() {
        Options common = storage(Options.NONE).with(Option.LAYOUT, layout()).with(Option.PROVIDED, dice.chance(25));
        Options timed = common.with(
                Option.EXTRA_RETENTION_MS,
                common.get(Option.FLIP_CACHING) ? Exclusions.LONG_RETENTION_MS : dice.oneOf(0, 15, 40, 1000));
        List<Options> stores = new ArrayList<>();
        if (dice.has(Feature.KEY_VALUE_STORES)) {
            stores.add(common);
        }
        if (dice.has(Feature.LRU_STORES)) {
            // Room for two at least: the peer logs an entry as present that its own putAll evicted.
            stores.add(common.without(Option.FLIP_CACHING)
                    .with(Option.BACKEND, Backend.LRU)
                    .with(Option.LAYOUT, common.get(Option.UNLOGGED) ? layout() : Layout.PLAIN)
                    .with(Option.CAPACITY, dice.between(2, 4)));
        }
        if (dice.has(Feature.WINDOW_STORES)) {
            stores.add(timed.with(Option.STORE_KIND, StoreKind.WINDOW).with(Option.DUPLICATES, dice.chance(35)));
        }
        if (dice.has(Feature.SESSION_STORES)) {
            stores.add(timed.with(Option.STORE_KIND, StoreKind.SESSION));
        }
        if (dice.has(Feature.VERSIONED_STORES)) {
            stores.add(timed.with(Option.STORE_KIND, StoreKind.VERSIONED).without(Option.FLIP_CACHING));
        }
        return stores;
    }
}
