package io.millrace.examples.shop;

import io.millrace.examples.shop.ShopTopology.Action;
import io.millrace.examples.shop.ShopTopology.Order;
import io.millrace.examples.support.Stage.Input;
import java.util.List;
import java.util.Random;

/** Invents a shop's traffic, with the dirt of real tracking data: robots, anonymous visits and untidy spelling. */
final class Customers {
    private static final int USERS = 4;
    private static final List<String> TYPES = List.of("view", "view", "VIEW", " View ", "click", "Click", "save");
    private static final List<String> PAGES = List.of("/home", "/boots", "/coats", "/hats", "/cart");
    private static final List<String> REGIONS = List.of("north", "south", "west");

    private final Random random = new Random(1);
    private final Input<Action> actions;
    private final Input<Order> orders;
    private long actionsSent;
    private long ordersSent;

    Customers(Input<Action> actions, Input<Order> orders) {
        this.actions = actions;
        this.orders = orders;
    }

    /** Sends one action, and now and then an order. */
    void visit(long nowMs) {
        String user = random.nextInt(20) == 0 ? null : "user-" + (1 + random.nextInt(USERS));
        actions.send(user, new Action(anyOf(TYPES), anyOf(PAGES), random.nextInt(10) == 0), nowMs);
        actionsSent++;
        if (random.nextInt(4) == 0) {
            orders.send("order-" + ++ordersSent, new Order(anyOf(REGIONS), 500 + random.nextInt(9_500)), nowMs);
        }
    }

    long actionsSent() {
        return actionsSent;
    }

    long ordersSent() {
        return ordersSent;
    }

    private String anyOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
