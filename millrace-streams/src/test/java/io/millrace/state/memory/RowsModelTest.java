package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static io.millrace.state.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.EmitListener;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.Rows;
import io.millrace.state.SessionRows;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.WindowRows;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.DslStoreFormat;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Key-value, window and session stores against a map, through commits that take a while, aborts, restores and spills. */
class RowsModelTest {
    private static final long RETENTION_MS = 100;
    private static final long SEGMENT_MS = 40;
    private static final int STEPS = 1700;
    private static final int SEEDS = Integer.getInteger("millrace.seeds", 1);

    record Case(
            StoreKind kind, boolean duplicates, boolean persistent, long heapBytes, long overflowBytes, long seed) {}

    /** The minor is a session's start or a duplicate's sequence. */
    private record Address(String key, long time, long minor) {}

    /** @param restoredMs the clock that a restore of these rows arrives at */
    private record Model(Map<Address, String> rows, long clockMs, long restoredMs) {
        Model(Map<Address, String> rows, long clockMs) {
            this(rows, clockMs, clockMs);
        }
    }

    private record Reading(RowIterator rows, List<String> expected) {}

    /** A seal that waits for Kafka, with the model and its own records as they were when it was taken. */
    private record InFlight(StateChanges changes, Model model, List<String> contents) {}

    @TempDir
    Path directory;

    private Case scenario;
    private Random random;
    private Rig rig;
    private Rows<?> store;
    private Map<Address, String> rows = new HashMap<>();
    private long clockMs = -1;
    /** What the changelog holds. */
    private Model committed = new Model(Map.of(), -1);

    /** What the store knows to be committed, and how many records that is. */
    private Model confirmed = committed;

    private int confirmedRecords;
    private final Map<String, String> downstream = new HashMap<>();
    private int writes;
    private int openings;
    private boolean emits;
    private InFlight inFlight;
    private final Queue<Runnable> background = new ArrayDeque<>();

    static Stream<Case> cases() {
        List<Case> cases = new ArrayList<>();
        for (int round = 0; round < SEEDS; round++) {
            for (long[] limits : new long[][] {
                {0, Rig.AMPLE}, {1, Rig.AMPLE}, {30_000, Rig.AMPLE}, {Rig.AMPLE, Rig.AMPLE}, {1, 0}, {6_000, 2_000}
            }) {
                long heapBytes = limits[0];
                for (StoreKind kind : List.of(StoreKind.KEY_VALUE, StoreKind.WINDOW, StoreKind.SESSION)) {
                    cases.add(new Case(kind, false, heapBytes > 0, heapBytes, limits[1], cases.size()));
                }
                cases.add(new Case(StoreKind.WINDOW, true, heapBytes > 0, heapBytes, limits[1], cases.size()));
            }
        }
        return cases.stream();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void behavesLikeAMap(Case scenario) {
        this.scenario = scenario;
        random = new Random(scenario.seed());
        long cacheBytes = new long[] {0, 1000, Rig.AMPLE}[random.nextInt(3)];
        try (Rig opened = new Rig(
                directory, Rig.settings(scenario.heapBytes(), cacheBytes, scenario.overflowBytes()), background::add)) {
            rig = opened;
            open();
            for (int step = 1; step <= STEPS; step++) {
                if (!background.isEmpty() && random.nextInt(4) == 0) {
                    background.remove().run();
                }
                int choice = random.nextInt(100);
                if (step % 250 == 0) {
                    restart(step / 250);
                } else if (choice < 60) {
                    write();
                } else if (choice < 65) {
                    rig.expect(anyTime(), bytes(anyKey()), bytes(anyKey()), bytes(anyKey()));
                } else if (choice < 93) {
                    read();
                } else if (choice < 95) {
                    rig.state.emitCached();
                } else if (inFlight == null) {
                    seal();
                } else {
                    confirm();
                }
            }
        }
    }

    private void open() {
        StoreShape shape = isKeyValue()
                ? StoreShape.keyValue(scenario.persistent())
                : Rig.timed(scenario.kind(), scenario.persistent(), RETENTION_MS, SEGMENT_MS, scenario.duplicates());
        StoreSpec spec = new StoreSpec(Rig.STORE, shape, DslStoreFormat.HEADERS, true, true);
        store = switch (scenario.kind()) {
            case KEY_VALUE -> rig.state.openKeyValue(spec);
            case WINDOW -> rig.state.openWindow(spec);
            default -> rig.state.openSession(spec);
        };
        // Unless a listener needs them, the rows that are replaced stay unread.
        int listening = openings++ % 3;
        emits = listening > 0;
        if (emits) {
            store.emitTo(listener(listening == 2));
        }
    }

    private EmitListener listener(boolean usesPrevious) {
        return new EmitListener() {
            @Override
            public void emit(Row current, Row previous) {
                assertThat(current.value() != null || previous != null).isTrue();
                if (isKeyValue()) {
                    String key = text(current.key());
                    String before = current.value() == null
                            ? downstream.remove(key)
                            : downstream.put(key, Rig.valueOf(current));
                    assertThat(current.value() != null || before != null).isTrue();
                    if (usesPrevious) {
                        assertThat(Rig.valueOf(previous)).isEqualTo(before);
                    }
                }
            }

            @Override
            public boolean usesPrevious() {
                return usesPrevious;
            }
        };
    }

    private void seal() {
        StateChanges changes = rig.seal();
        // A row that came and went between two seals is logged only as a deletion, which may not move the clock.
        long restoredMs = scenario.kind() == StoreKind.SESSION && !scenario.persistent()
                ? rows.keySet().stream().mapToLong(Address::time).reduce(committed.restoredMs(), Math::max)
                : clockMs;
        rows.keySet().removeIf(address -> isExpired(address, restoredMs));
        inFlight = new InFlight(changes, new Model(new HashMap<>(rows), clockMs, restoredMs), Rig.contentsOf(changes));
        if (isKeyValue() && emits) {
            assertThat(downstream).isEqualTo(valuesByKey());
        }
    }

    private void confirm() {
        assertThat(Rig.contentsOf(inFlight.changes())).isEqualTo(inFlight.contents());
        // Once later writes have overflowed, the stores stay with the commit before until the next one covers both.
        boolean deferred = ((WriteBackRows<?>) store).store.overflow.isUnsealed();
        rig.confirm(inFlight.changes());
        committed = inFlight.model();
        if (!deferred) {
            confirmed = committed;
            confirmedRecords = rig.changelog.size();
        }
        inFlight = null;
    }

    /**
     * In turn, the task closes with a seal that Kafka aborts, loses its disk, closes after a commit, closes with a seal
     * that Kafka commits, and closes after a confirm that left later writes out.
     */
    private void restart(int round) {
        int ending = round % 5;
        if (inFlight != null) {
            confirm();
        }
        seal();
        for (int i = 0; i < 20 && ending != 3; i++) {
            write();
        }
        if (ending == 2) {
            rig.state.wipe();
        } else if (ending == 3 || ending == 0) {
            confirm();
        } else if (ending == 4) {
            assertThat(Rig.contentsOf(inFlight.changes())).isEqualTo(inFlight.contents());
            rig.append(inFlight.changes());
            committed = inFlight.model();
        }
        rig.reopen();
        inFlight = null;
        open();
        int onDisk = scenario.persistent() && ending != 2 ? confirmedRecords : 0;
        assertThat(rig.restore()).isEqualTo(rig.changelog.size() - onDisk);
        committed = new Model(committed.rows(), committed.restoredMs());
        confirmed = committed;
        confirmedRecords = rig.changelog.size();
        rows = new HashMap<>(confirmed.rows());
        clockMs = confirmed.clockMs();
        downstream.clear();
        downstream.putAll(valuesByKey());
    }

    private Map<String, String> valuesByKey() {
        Map<String, String> values = new HashMap<>();
        rows.forEach((address, value) -> values.put(address.key(), value));
        return values;
    }

    private void write() {
        Address address = anyAddress();
        // Values of up to 8 bytes are packed into their entries.
        String format = List.of("%d", "%08d", "%012d").get(random.nextInt(3));
        String value = random.nextInt(4) == 0 ? null : format.formatted(++writes);
        Header[] headers = {new RecordHeader("h", bytes(value))};
        byte[] key = bytes(address.key());
        if (store instanceof KeyValueRows keyValues && value == null && confirmedAndUnchanged(address)) {
            keyValues.deleteKnown(key, writes, headers);
        } else if (store instanceof KeyValueRows keyValues) {
            keyValues.put(key, bytes(value), writes, headers);
        } else if (store instanceof WindowRows windows) {
            windows.put(key, address.time(), bytes(value), writes, headers);
        } else {
            ((SessionRows) store).put(key, address.minor(), address.time(), bytes(value), writes, headers);
        }
        boolean nullMovesClock = scenario.persistent() ? !scenario.duplicates() : scenario.kind() != StoreKind.SESSION;
        if (value != null || nullMovesClock) {
            clockMs = Math.max(clockMs, address.time());
        }
        if (scenario.duplicates()) {
            address = new Address(address.key(), address.time(), value == null ? -1 : writes);
        }
        if (value == null) {
            rows.remove(address);
        } else {
            rows.put(address, value);
        }
    }

    private boolean confirmedAndUnchanged(Address address) {
        return rows.containsKey(address)
                && rows.get(address).equals(confirmed.rows().get(address));
    }

    private void read() {
        int who = random.nextInt(4);
        Model model = who == 0 ? confirmed : new Model(rows, clockMs);
        Rows<?> view = who > 1
                ? store
                : store.shared(who == 0 ? IsolationLevel.READ_COMMITTED : IsolationLevel.READ_UNCOMMITTED);
        if (random.nextBoolean() && !scenario.duplicates()) {
            get(view, model);
            return;
        }
        Reading reading = scan(view, model);
        boolean writesMeanwhile = who == 3 && random.nextInt(4) == 0;
        List<String> found = drain(reading.rows(), row -> {
            if (writesMeanwhile) {
                write();
            }
            return show(row);
        });
        assertThat(found).isEqualTo(reading.expected());
    }

    private void get(Rows<?> view, Model model) {
        Address address = anyAddress();
        byte[] key = bytes(address.key());
        Row row;
        if (view instanceof KeyValueRows keyValues) {
            row = keyValues.get(key);
        } else if (view instanceof WindowRows windows) {
            row = windows.get(key, address.time());
        } else {
            row = ((SessionRows) view).get(key, address.minor(), address.time());
        }
        String value = isExpired(address, model.clockMs()) ? null : model.rows().get(address);
        assertThat(row == null ? null : show(row)).isEqualTo(value == null ? null : show(address, value));
    }

    private Reading scan(Rows<?> view, Model model) {
        String key = anyKey();
        String from = random.nextBoolean() ? null : anyKey();
        String to = random.nextBoolean() ? null : anyKey();
        long fromMs = random.nextBoolean() ? 0 : anyTime();
        long toMs = random.nextBoolean() ? Long.MAX_VALUE : anyTime();
        boolean forward = random.nextBoolean();
        int shape = random.nextInt(3);
        Predicate<Address> inKeys = a -> (from == null || a.key().compareTo(from) >= 0)
                && (to == null || a.key().compareTo(to) <= 0);
        Predicate<Address> ofKey = a -> a.key().equals(key);
        Predicate<Address> inTimes = a -> a.time() >= fromMs && a.time() <= toMs;
        Predicate<Address> overlaps = a -> a.time() >= fromMs && a.minor() <= toMs;
        if (view instanceof KeyValueRows keyValues) {
            return shape == 0
                    ? expect(
                            keyValues.withPrefix(bytes(key)),
                            model,
                            a -> a.key().startsWith(key),
                            userOrder(),
                            true)
                    : expect(keyValues.range(bytes(from), bytes(to), forward), model, inKeys, userOrder(), forward);
        }
        if (view instanceof WindowRows windows) {
            return switch (shape) {
                case 0 -> expect(windows.byStart(fromMs, toMs), model, inTimes, timeOrder(), true);
                case 1 ->
                    expect(
                            windows.fetch(bytes(key), fromMs, toMs, forward),
                            model,
                            ofKey.and(inTimes),
                            timeOrder(),
                            forward);
                default ->
                    expect(
                            windows.range(bytes(from), bytes(to), fromMs, toMs, forward),
                            model,
                            inKeys.and(inTimes),
                            userOrder(),
                            forward);
            };
        }
        SessionRows sessions = (SessionRows) view;
        return switch (shape) {
            case 0 -> expect(sessions.byEnd(fromMs, toMs), model, inTimes, timeOrder(), true);
            case 1 ->
                expect(
                        sessions.find(bytes(key), fromMs, toMs, forward),
                        model,
                        ofKey.and(overlaps),
                        timeOrder(),
                        forward);
            default ->
                expect(
                        sessions.range(bytes(from), bytes(to), fromMs, toMs, forward),
                        model,
                        inKeys.and(overlaps),
                        userOrder(),
                        forward);
        };
    }

    private Reading expect(
            RowIterator actual, Model model, Predicate<Address> wanted, Comparator<Address> order, boolean forward) {
        List<String> expected = new ArrayList<>(model.rows().keySet().stream()
                .filter(wanted.and(address -> !isExpired(address, model.clockMs())))
                .sorted(order)
                .map(address -> show(address, model.rows().get(address)))
                .toList());
        if (!forward) {
            Collections.reverse(expected);
        }
        return new Reading(actual, expected);
    }

    private Comparator<Address> userOrder() {
        if (isKeyValue() || !scenario.persistent()) {
            return timeOrder();
        }
        return Comparator.<Address>comparingLong(address -> address.time() / SEGMENT_MS)
                .thenComparing(address -> address.key() + bigEndian(address.time(), 8) + minorBytes(address));
    }

    private Comparator<Address> timeOrder() {
        Comparator<Address> byTime = Comparator.comparingLong(Address::time);
        if (scenario.kind() == StoreKind.SESSION) {
            return scenario.persistent()
                    ? byTime.thenComparingLong(Address::minor).thenComparing(Address::key)
                    : byTime.thenComparing(Address::key).thenComparingLong(address -> -address.minor());
        }
        return byTime.thenComparing(Address::key).thenComparingLong(Address::minor);
    }

    private String minorBytes(Address address) {
        return bigEndian(address.minor(), scenario.kind() == StoreKind.SESSION ? 8 : 4);
    }

    private static String bigEndian(long number, int length) {
        return text(ByteBuffer.allocate(8).putLong(number).array()).substring(8 - length);
    }

    private String show(Address address, String value) {
        long startMs = scenario.kind() == StoreKind.SESSION ? address.minor() : address.time();
        long endMs = scenario.kind() == StoreKind.WINDOW ? startMs + 10 : address.time();
        return address.key().chars().boxed().toList() + "@" + startMs + "-" + endMs + "=" + value;
    }

    private static String show(Row row) {
        String value = Rig.valueOf(row);
        assertThat(row.timestampMs() + " " + text(row.headers()[0].value()))
                .isEqualTo(Long.parseLong(value) + " " + value);
        return text(row.key()).chars().boxed().toList() + "@" + row.startMs() + "-" + row.endMs() + "=" + value;
    }

    private boolean isKeyValue() {
        return scenario.kind() == StoreKind.KEY_VALUE;
    }

    private boolean isExpired(Address address, long nowMs) {
        return !isKeyValue() && address.time() <= nowMs - RETENTION_MS;
    }

    private Address anyAddress() {
        if (!isKeyValue() && !rows.isEmpty() && random.nextInt(3) == 0) {
            return new ArrayList<>(rows.keySet()).get(random.nextInt(rows.size()));
        }
        long time = isKeyValue() ? 0 : anyTime();
        return new Address(
                anyKey(), time, scenario.kind() == StoreKind.SESSION ? Math.max(0, time - random.nextInt(3)) : 0);
    }

    private long anyTime() {
        return Math.max(0, writes / 2 - (random.nextBoolean() ? random.nextInt(10) : random.nextInt(130)));
    }

    /** Keys that are prefixes of each other, with the bytes that mingle with those of a time. One of them is hot. */
    private String anyKey() {
        if (random.nextInt(3) == 0) {
            return "a";
        }
        // The model does not know duplicates' sequences, which would take part in the order after a zero byte.
        String alphabet = scenario.duplicates() ? "\1a\377" : "\0a\377";
        StringBuilder key = new StringBuilder();
        for (int left = random.nextInt(isKeyValue() ? 7 : 3); left > 0; left--) {
            key.append(alphabet.charAt(random.nextInt(alphabet.length())));
        }
        return key.toString();
    }
}
