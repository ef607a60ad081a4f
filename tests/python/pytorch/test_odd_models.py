"""Models that the adapter must not take for granted."""


def test_a_model_with_its_own_parameters_method_and_a_copy_for_inference(python, load):
    result = python(
        """
        import torch
        class Grouped(torch.nn.Linear):
            def parameters(self):
                print("asked")
                return [{"params": [self.weight]}, {"params": [self.bias], "lr": 0.5}]
        with torch.inference_mode():
            unused = torch.optim.SGD(torch.nn.Linear(2, 2).parameters(), 0.1)
        model = Grouped(2, 2)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        for _ in range(3):
            model(torch.ones(2)).sum().backward()
            optimizer.step()
        """,
        before=("-m", "gprof", "-q", "-o", "t.gprof"),
    )
    assert (result.stdout, "gprof:" in result.stderr) == ("asked\n", False)
    ranges = load("t.gprof").all("range", name="Grouped", phase="forward")
    assert [each["step"] for each in ranges] == [0, 1, 2]
