package io.millrace.simulation;

import io.millrace.simulation.cluster.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;

/** The other system of one asynchronous operator. It answers late, wrongly or never, and checks how it is called. */
final class Service {
    static final String LATE_ANSWER = "answer after its task has moved";
    static final String NO_ANSWER = "call that never returns";
    static final String FAILURE = "call that fails";
    static final int TIMEOUT_MS = 600;

    /** One task, from its start to its close on one thread. */
    static final class Owner {
        final String instance;
        final LongSupplier clock;
        final Map<String, Integer> lastResults = new HashMap<>();
        boolean closed;

        Owner(String instance, LongSupplier clock) {
            this.instance = instance;
            this.clock = clock;
        }
    }

    private record Call(Owner owner, String key, long endsAtMs, CompletableFuture<String> answer) {}

    private final World world;
    private final Timeline time;
    private final int maxInFlight;
    private final int copies;
    private final boolean tokensAreStable;
    private final List<Call> open = new ArrayList<>();
    private final Map<String, Set<String>> tokens = new HashMap<>();
    private final Map<String, String> records = new HashMap<>();
    private final Map<String, Integer> attempts = new HashMap<>();

    /**
     * @param copies how many equal records it gets for each input
     * @param tokensAreStable false where a repartition topic may hold a record twice
     */
    Service(World world, int maxInFlight, int copies, boolean tokensAreStable) {
        this.world = world;
        this.time = world.time;
        this.maxInFlight = maxInFlight;
        this.copies = copies;
        this.tokensAreStable = tokensAreStable;
    }

    int attemptsFor(String key, String value) {
        return attempts.getOrDefault(key + "=" + value, 0);
    }

    /** The answer is the value and a mark that differs from call to call. */
    CompletionStage<String> call(Owner owner, String key, String value, String token, boolean refuses) {
        String record = key + "=" + value;
        time.note(world.currentThread, "calls for %s with %s", record, token);
        attempts.merge(record, 1, Integer::sum);
        checkToken(record, token);
        checkOverlap(owner, key);
        boolean storm = !world.isCalm();
        if (storm && time.oneIn(20)) {
            throw new IllegalStateException("No connection.");
        }
        CompletableFuture<String> answer = new CompletableFuture<>();
        open.add(new Call(owner, key, owner.clock.getAsLong() + TIMEOUT_MS, answer));
        String result = value + "#" + time.between(0, 999);
        if (refuses || (storm && time.oneIn(8))) {
            world.count(FAILURE);
            time.after(time.between(0, 100), () -> answer.completeExceptionally(new IllegalStateException("Refused.")));
        } else if (storm && time.oneIn(10)) {
            world.count(NO_ANSWER);
        } else if (time.oneIn(6)) {
            answer.complete(result);
        } else {
            time.after(time.between(1, storm && time.oneIn(3) ? 2 * TIMEOUT_MS : 60), () -> {
                if (owner.closed) {
                    world.count(LATE_ANSWER);
                }
                answer.complete(result);
            });
        }
        return answer;
    }

    private void checkToken(String record, String token) {
        Set<String> own = tokens.computeIfAbsent(record, absent -> new HashSet<>());
        own.add(token);
        if (tokensAreStable && own.size() > copies) {
            world.fail("wrong token: a repeat for %s has a new one".formatted(record));
        }
        if (!records.computeIfAbsent(token, absent -> record).equals(record)) {
            world.fail("wrong token: %s has that of %s".formatted(record, records.get(token)));
        }
    }

    /** Says which record has shared one token with its copy. */
    Optional<String> sharedToken() {
        return tokens.entrySet().stream()
                .filter(record -> record.getValue().size() < copies && !OperatorFeed.isCloser(record.getKey()))
                .map(record -> "wrong token: the copies of %s have the same".formatted(record.getKey()))
                .findFirst();
    }

    /** Calls that have timed out, or whose task has closed, no longer count. */
    private void checkOverlap(Owner owner, String key) {
        open.removeIf(call -> call.answer.isDone() || call.owner.closed || call.endsAtMs <= time.nowMs());
        if (open.stream().anyMatch(call -> call.owner.equals(owner) && call.key.equals(key))) {
            world.fail("two calls for %s overlap".formatted(key));
        }
        long inFlight = 1
                + open.stream()
                        .filter(call -> call.owner.instance.equals(owner.instance))
                        .count();
        if (inFlight > maxInFlight) {
            world.fail("%s has %d calls in flight".formatted(owner.instance, inFlight));
        }
    }
}
