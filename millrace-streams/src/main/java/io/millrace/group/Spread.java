package io.millrace.group;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Spreads tasks over weighted bins. Each task first goes to the bin that expects it, or else pulls it most. Then as few
 * as possible move, until every bin is within one task of its share of each family and, as far as that allows, of the whole.
 */
final class Spread {
    /**
     * A process or a thread.
     *
     * @param pull the higher it is for a task, the more it costs to put that task elsewhere
     * @param expected the tasks that are on their way to it
     */
    record Bin(int weight, Map<TaskId, Integer> pull, Set<TaskId> expected) {
        int pullOn(TaskId task) {
            return pull.getOrDefault(task, 0);
        }

        private int claimOn(TaskId task) {
            return expected.contains(task) ? Integer.MAX_VALUE : pullOn(task);
        }
    }

    private record Held(int pull, TaskId task) {
        static final Comparator<Held> CHEAPEST_FIRST =
                Comparator.comparingInt(Held::pull).thenComparing(Held::task);
    }

    private record Wish(int bin, Held held) {}

    /** How the tasks of one family, or all tasks, lie in the bins. */
    private final class Balance {
        /** How far each bin is above its share, where one task counts {@code totalWeight}. */
        final long[] surplus;

        private final Map<Integer, NavigableSet<Held>> held = new HashMap<>();

        Balance(long size) {
            this.surplus = bins.stream().mapToLong(bin -> -size * bin.weight()).toArray();
        }

        NavigableSet<Held> in(int bin) {
            return held.computeIfAbsent(bin, first -> new TreeSet<>(Held.CHEAPEST_FIRST));
        }

        boolean allowsMove(int from, int to) {
            return surplus[from] > 0 && surplus[to] < 0;
        }

        boolean wantsMove(int from, int to) {
            return allowsMove(from, to) && (surplus[from] >= totalWeight || surplus[to] <= -totalWeight);
        }
    }

    private final List<Bin> bins;
    private final ToIntFunction<TaskId> family;
    private final long totalWeight;
    private final Balance all;
    private final Map<Integer, Balance> byFamily = new TreeMap<>();
    private final Map<TaskId, Integer> places = new HashMap<>();

    private Spread(Set<TaskId> tasks, List<Bin> bins, ToIntFunction<TaskId> family) {
        this.bins = bins;
        this.family = family;
        this.totalWeight = bins.stream().mapToLong(Bin::weight).sum();
        this.all = new Balance(tasks.size());
        tasks.stream()
                .collect(Collectors.groupingBy(family::applyAsInt, Collectors.counting()))
                .forEach((id, count) -> byFamily.put(id, new Balance(count)));
    }

    /** The tasks of each bin, in the order of the bins. */
    static List<Set<TaskId>> of(Set<TaskId> tasks, List<Bin> bins, ToIntFunction<TaskId> family) {
        if (bins.size() == 1) {
            return List.of(new TreeSet<>(tasks));
        }
        Spread spread = new Spread(tasks, bins, family);
        spread.place(new TreeSet<>(tasks));
        List<Wish> wishes = spread.wishes();
        wishes.forEach(wish -> spread.grant(wish, spread.balanceOf(wish.held().task())));
        spread.byFamily.values().forEach(spread::level);
        wishes.forEach(wish -> spread.grant(wish, spread.all));
        boolean moved = true;
        while (moved) {
            moved = spread.levelTotals();
        }
        List<Set<TaskId>> result = new ArrayList<>();
        bins.forEach(bin -> result.add(new TreeSet<>()));
        spread.places.forEach((task, bin) -> result.get(bin).add(task));
        return result;
    }

    private void place(SortedSet<TaskId> tasks) {
        Map<TaskId, Integer> homes = new HashMap<>();
        for (int bin = 0; bin < bins.size(); bin++) {
            for (TaskId task : bins.get(bin).pull().keySet()) {
                homes.merge(
                        task,
                        bin,
                        (first, second) ->
                                bins.get(second).claimOn(task) > bins.get(first).claimOn(task) ? second : first);
            }
        }
        for (TaskId task : tasks) {
            Integer home = homes.get(task);
            if (home != null) {
                put(task, home);
            }
        }
        for (TaskId task : tasks) {
            if (!homes.containsKey(task)) {
                put(task, extreme(balanceOf(task), -1));
            }
        }
    }

    /** The tasks that a bin pulls but does not have, the strongest pull first. */
    private List<Wish> wishes() {
        List<Wish> wishes = new ArrayList<>();
        for (int bin = 0; bin < bins.size(); bin++) {
            for (Map.Entry<TaskId, Integer> pull : bins.get(bin).pull().entrySet()) {
                if (places.getOrDefault(pull.getKey(), bin) != bin) {
                    wishes.add(new Wish(bin, new Held(pull.getValue(), pull.getKey())));
                }
            }
        }
        wishes.sort(Comparator.comparing(Wish::held, Held.CHEAPEST_FIRST.reversed()));
        return wishes;
    }

    /** Makes the move if the balance needs one like it, and the task is among the cheapest that its bin could give up. */
    private void grant(Wish wish, Balance balance) {
        TaskId task = wish.held().task();
        int from = Objects.requireNonNull(places.get(task));
        if (balance.wantsMove(from, wish.bin())
                && balanceOf(task).allowsMove(from, wish.bin())
                && bins.get(from).pullOn(task) == balance.in(from).first().pull()) {
            move(task, from, wish.bin());
        }
    }

    private void level(Balance balance) {
        for (int from = extreme(balance, 1), to = extreme(balance, -1);
                balance.wantsMove(from, to);
                from = extreme(balance, 1), to = extreme(balance, -1)) {
            move(balance.in(from).first().task(), from, to);
        }
    }

    private boolean levelTotals() {
        boolean moved = false;
        for (int from = 0; from < bins.size(); from++) {
            for (int to = 0; to < bins.size(); to++) {
                moved |= all.wantsMove(from, to) && moveSpare(from, to);
            }
        }
        return moved;
    }

    private boolean moveSpare(int from, int to) {
        for (Held held : all.in(from)) {
            if (balanceOf(held.task()).allowsMove(from, to)) {
                move(held.task(), from, to);
                return true;
            }
        }
        return false;
    }

    /** The fullest bin for a sign of 1, and the emptiest for -1. The totals break ties. */
    private int extreme(Balance balance, int sign) {
        int best = 0;
        for (int bin = 1; bin < balance.surplus.length; bin++) {
            long difference = balance.surplus[bin] - balance.surplus[best];
            if (sign * (difference != 0 ? difference : all.surplus[bin] - all.surplus[best]) > 0) {
                best = bin;
            }
        }
        return best;
    }

    private void move(TaskId task, int from, int to) {
        for (Balance balance : List.of(all, balanceOf(task))) {
            balance.in(from).remove(new Held(bins.get(from).pullOn(task), task));
            balance.surplus[from] -= totalWeight;
        }
        put(task, to);
    }

    private void put(TaskId task, int bin) {
        places.put(task, bin);
        for (Balance balance : List.of(all, balanceOf(task))) {
            balance.in(bin).add(new Held(bins.get(bin).pullOn(task), task));
            balance.surplus[bin] += totalWeight;
        }
    }

    private Balance balanceOf(TaskId task) {
        return Objects.requireNonNull(byFamily.get(family.applyAsInt(task)));
    }
}
