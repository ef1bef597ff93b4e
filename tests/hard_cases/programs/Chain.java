// The thread's Java name is its name for the kernel too.
public class Chain {
    static int inner(int steps) {
        int value = 3;
        for (int step = 0; step < steps; step++) value = value * value + 1;
        return value;
    }

    static int middle(int steps) {
        return inner(steps) + 1;
    }

    static int outer(int steps) {
        return middle(steps) + 1;
    }

    static volatile int result;

    static void runAs(String name, int steps) {
        Thread.currentThread().setName(name);
        result = outer(steps);
        Thread.currentThread().setName("idle");
    }

    public static void main(String[] arguments) {
        new Thread(() -> {
            for (int round = 0; round < 20000; round++) outer(10);
            runAs("warm", 10);
            runAs("hot", 150_000_000);
        }).start();
    }
}
