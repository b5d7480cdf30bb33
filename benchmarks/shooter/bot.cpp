// Shoots at random, as the built-in strategy `scatter` does.

#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    std::mt19937 rng;
    std::vector<std::string> open;
    for (std::string line; std::getline(std::cin, line);) {
        std::string name = line.substr(0, line.find('\t'));
        if (name != "seed" && name != "view.open_squares" && name != "arena") continue;
        std::istringstream fields(line.substr(name.size()));
        std::vector<std::string> values;
        for (std::string value; fields >> value;) values.push_back(value);
        if (name == "seed") {
            rng.seed(std::stoul(values[0]));
        } else if (name == "view.open_squares") {
            open = std::move(values);
        } else {
            std::string answer = values[1] == "start" ? "ready" : "done";
            if (values[1] == "move") answer = "shoot " + open[rng() % open.size()];
            std::cout << "arena " << values[0] << ' ' << answer << std::endl;
        }
    }
}
